---
lab_drill: broker-kill # noqa: var-naming[no-role-prefix]
drill_recovery_timeout: 3600
