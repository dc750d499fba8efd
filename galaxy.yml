---
namespace: brokerlab
name: kafka
version: 0.1.0
readme: README.md
description: Deploy Apache Kafka, tune it, sweep its settings and report what won.
authors:
  - The brokerlab maintainers
license:
  - Apache-2.0
tags:
  - infrastructure
  - linux
  - kafka
dependencies:
  community.general: ">=11.4.0"
