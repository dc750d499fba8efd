"""moto as AWS, served inside the test hosts' network, where there is no route out."""

import ctypes
import io
import logging
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl

from tests.support.containers import network

ACCOUNT = "123456789012"
_CLONE_NEWNET = 0x40000000
_REFUSAL = (
    "<Response><Errors><Error><Code>{0}</Code><Message>{0}, as the test planned.</Message></Error></Errors>"
    "<RequestID>1</RequestID></Response>"
)


def _inside(namespace, function):
    """Call `function` in a thread that has joined the namespace. A socket that it opens stays there."""

    def join_and_call():
        with network.path_of(namespace).open() as file:
            if ctypes.CDLL(None, use_errno=True).setns(file.fileno(), _CLONE_NEWNET):
                raise OSError(ctypes.get_errno(), f"cannot join {namespace}")
        return function()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(join_and_call).result()


class Aws:
    """`before` and `after` hold hooks by API action. One in `before` may return an error code to answer."""

    def __init__(self, namespace, regions=("us-east-2",)):
        os.environ["MOTO_EC2_LOAD_DEFAULT_AMIS"] = "false"
        # Imported late: it is slow, and reads the variable above.
        from moto.core.base_backend import BackendDict
        from moto.ec2.models import ec2_backends
        from moto.ec2.models.amis import Ami
        from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        BackendDict.reset()
        self.regions = {region: ec2_backends[ACCOUNT][region] for region in regions}
        for ec2 in self.regions.values():
            name = "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-20260101"
            ec2.amis["ami-0123abcd"] = Ami(
                ec2, "ami-0123abcd", name=name, owner_id="099720109477", public=True, root_device_type="ebs"
            )
        self.before, self.after, self.actions = {}, {}, []
        self._at_start = self._resources()
        self._moto = DomainDispatcherApplication(create_backend_app)
        self._one_at_a_time = threading.Lock()
        self._server = _inside(namespace, lambda: make_server("127.0.0.1", 0, self._answer, threaded=True))
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._server.server_port}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def make_bucket(self, name):
        from moto.s3.models import s3_backends

        return s3_backends[ACCOUNT]["aws"].create_bucket(name, next(iter(self.regions)))

    def key_of_another_account(self):
        from moto.iam.models import iam_backends

        iam = iam_backends["210987654321"]["aws"]
        iam.create_user("us-east-2", "other")
        return iam.create_access_key("other").access_key_id

    def instances(self):
        """Those that have not been terminated."""
        every = [instance for ec2 in self.regions.values() for instance in ec2.all_instances()]
        return [instance for instance in every if instance.state != "terminated"]

    def leftovers(self):
        """The ids of all that has been made and not removed."""
        return sorted(self._resources() - self._at_start)

    def _resources(self):
        found = {instance.id for instance in self.instances()}
        for ec2 in self.regions.values():
            found |= {*ec2.vpcs, *ec2.internet_gateways, *ec2.volumes, *ec2.key_pairs, *ec2.addresses}
            found |= {subnet for zone in ec2.subnets.values() for subnet in zone}
            found |= {
                group.id for vpc in ec2.groups.values() for group in vpc.values() if group.name != "default"
            }
        return found

    def _answer(self, environ, start_response):
        request = {}
        if environ.get("CONTENT_TYPE", "").startswith("application/x-www-form-urlencoded"):
            body = environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))
            environ["wsgi.input"] = io.BytesIO(body)
            request = dict(parse_qsl(body.decode()))
        action = request.get("Action")
        self.actions.append(action)
        if action in self.before and (code := self.before[action](request)):
            start_response("400 Bad Request", [("Content-Type", "text/xml")])
            return [_REFUSAL.format(code).encode()]
        with self._one_at_a_time:
            answer = list(self._moto(environ, start_response))
        if action in self.after:
            self.after[action](request)
        return answer
