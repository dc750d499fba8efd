---
preflight_max_clock_offset: 30
