"""moto's server, able to create our stacks. It appends what it resolves to the file that it is given, as JSON lines."""

import json
import sys

from moto.cloudformation import parsing
from moto.cloudformation.custom_model import CustomModel
from moto.elbv2.models import FakeLoadBalancer
from moto.server import main

port, log = sys.argv[1], open(sys.argv[2], "a", buffering=1)
clean_json, parse_resource = parsing.clean_json, parsing.parse_resource_and_generate_name
create_balancer = FakeLoadBalancer.create_from_cloudformation_json


def record(resources, **entry):
    print(json.dumps({"stack": resources["AWS::StackName"], **entry}, default=str), file=log)


def recording_references(value, resources):
    answer = clean_json(value, resources)
    if isinstance(value, dict) and ("Ref" in value or "Fn::GetAtt" in value):
        record(resources, reference=value, answer=answer)
    return answer


def recording_properties(logical_id, definition, resources):
    parsed = parse_resource(logical_id, definition, resources)
    if parsed:
        record(resources, logicalId=logical_id, properties=parsed[1]["Properties"])
    return parsed


def answered_at_once(name, definition, account, region, **context):
    """moto would run the handler in Docker."""
    is_image = context["ResourceType"] == "Custom::KubeseedMachineImage"
    resource = CustomModel(region, name, context["LogicalId"], "ami-12c6146b" if is_image else name)
    resource.set_data({"RootDeviceName": "/dev/sda1", "CertificateData": "Q0E=", "Version": "1", "Base": "0" * 64})
    return resource


def of_its_type(name, definition, *rest, **context):
    """moto takes every balancer for an application one, and then refuses its TCP listener."""
    balancer = create_balancer(name, definition, *rest, **context)
    balancer.type = balancer.loadbalancer_type = definition["Properties"]["Type"]
    return balancer


parsing.clean_json = recording_references
parsing.parse_resource_and_generate_name = recording_properties
CustomModel.create_from_cloudformation_json = staticmethod(answered_at_once)
FakeLoadBalancer.create_from_cloudformation_json = staticmethod(of_its_type)
main(["--host", "127.0.0.1", "--port", port])
