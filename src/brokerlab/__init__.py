"""An Ansible-driven lab for Apache Kafka."""

import sys

from brokerlab.moved_names import Finder

sys.meta_path.insert(0, Finder())
