"""A local lab from a bare inventory with no group_vars, driven by the playbooks."""

import json

import psutil
from ansible_collections.brokerlab.kafka.plugins.module_utils.cluster_process import Service

from tests.support.shell import run

COMMON = {
    "ansible_connection": "local",
    "ansible_python_interpreter": "{{ ansible_playbook_python }}",
    # Nothing is measured here, and the simple compiler starts a broker sooner.
    "kafka_jvm_flags": ["-XX:TieredStopAtLevel=1"],
}
DESCRIBE = """
- import_playbook: brokerlab.kafka.open
- hosts: all
  gather_facts: false
  tasks:
    - include_role: {name: brokerlab.kafka.cluster, tasks_from: describe}
    - include_role: {name: brokerlab.kafka.cluster, tasks_from: logs}
    - copy:
        content: "{{ {'cluster': _cluster, 'host': _cluster_host, 'client': _cluster_client} | to_json }}"
        dest: "{{ playbook_dir }}/described.json"
      when: inventory_hostname == 'broker1'
"""
DRILL = """
- import_playbook: brokerlab.kafka.open
- hosts: "{{ target }}"
  gather_facts: false
  roles: [brokerlab.kafka.lab]
  tasks:
    - brokerlab.kafka.cluster_service: {state: "{{ state }}"}
"""


class LocalLab:
    def __init__(self, folder, groups, **variables):
        self.folder, self.state = folder, folder / ".brokerlab" / "lab"
        self.nodes = sorted({host for hosts in groups.values() for host in hosts})
        children = {group: {"hosts": dict.fromkeys(hosts)} for group, hosts in groups.items()}
        (folder / "lab.yml").write_text(
            json.dumps({"all": {"vars": COMMON | variables, "children": children}})
        )
        (folder / "describe.yml").write_text(DESCRIBE)
        (folder / "drill.yml").write_text(DRILL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes():
            process.kill()

    def play(self, playbook, fails=False, options=(), **variables):
        name = playbook if playbook.endswith(".yml") else f"brokerlab.kafka.{playbook}"
        argv = ["ansible-playbook", name, "-i", "lab.yml", "-e", json.dumps(variables), *options]
        done = run(*argv, cwd=self.folder)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr

    def described(self):
        self.play("describe.yml")
        return json.loads((self.folder / "described.json").read_text())

    def service(self, host):
        return Service(str(self.state / "hosts" / host / "config"), "kafka")

    def record(self):
        return json.loads((self.state / "hosts/broker1/config/cluster.json").read_text())

    def pids(self):
        return {host: self.service(host).pid() for host in self.nodes}

    def tool(self, name, *args):
        program = self.state / "hosts/broker1/install/bin/kafka-tool"
        return [program, name, "--bootstrap-server", self.record()["client"]["bootstrap"], *args]

    def processes(self):
        found = psutil.process_iter(["cmdline"])
        return [each for each in found if str(self.state) in " ".join(each.info["cmdline"] or [])]
