---
rollout_canary: ""
rollout_waves: [10, 30, 50, 70, 85, 100]
rollout_pause: false
rollout_warmup_seconds: 120
rollout_soak_seconds: 300
rollout_tolerance: 1.5
rollout_latency_floor_ms: 3
rollout_min_requests: 100
rollout_probe_topic: ""
rollout_ignore_groups: [console-consumer-*]
rollout_accept_risky: []
rollout_accept_config_management: false
rollout_accept_unjudged: false
rollout_accept_read_only: false
rollout_discard_edits: false
rollout_id: ""
