---
- name: Make the VM a host with a past
  hosts: vm
  gather_facts: false
  become: true
  tasks:
    - name: Stack LVM on RAID on unlike disks, and limit dirty pages in bytes
      ansible.builtin.shell: |
        set -e
        cd /dev/disk/by-id
        echo ,, > /tmp/table
        sfdisk --quiet --label gpt virtio-part1 < /tmp/table
        udevadm settle
        mdadm --create /dev/md/stripe --level=0 --raid-devices=2 virtio-part1-part1 nvme-QEMU_NVMe_Ctrl_part2
        mdadm --detail --scan >> /etc/mdadm/mdadm.conf
        vgcreate kafka /dev/md/stripe
        lvcreate --name data --size 400M kafka
        echo 'KERNEL=="nvme?n1", ACTION=="add", ATTR{queue/scheduler}="none"' > /etc/udev/rules.d/60-nvme.rules
        for disk in /sys/block/nvme?n1; do echo none > "$disk/queue/scheduler"; done
        printf 'vm.dirty_bytes = 50000000\nvm.dirty_background_bytes = 10000000\n' >> /etc/sysctl.conf
        sysctl --load
        udevadm settle
      args:
        creates: /dev/kafka/data

    - name: Read the original values
      ansible.builtin.script: snapshot.sh
      register: originals
      changed_when: false

    - name: Keep them for the tests
      ansible.builtin.copy:
        content: "{{ originals.stdout }}"
        dest: "{{ molecule_ephemeral_directory }}/vm/originals.txt"
        mode: "0644"
      delegate_to: localhost
      become: false

    - name: Offer disks that only a whole machine has, and see them refused
      block:
        - name: Offer the disks
          ansible.builtin.import_role:
            name: brokerlab.kafka.disks
          vars:
            disks_devices:
              - /dev/disk/by-id/virtio-root
              - /dev/disk/by-id/nvme-QEMU_NVMe_Ctrl_part2
              - /dev/md/stripe
      rescue:
        - name: Note the refusal
          ansible.builtin.set_fact:
            refusal: "{{ ansible_failed_result.msg }}"

    - name: Check the reasons
      ansible.builtin.assert:
        that:
          - "'virtio-root is the root disk' in refusal"
          - "'part2 holds linux_raid_member data' in refusal"
          - "'stripe holds LVM2_member data' in refusal"
