regions: [eu-west-1]
ignore_checks:
  # A DependsOn that a reference implies. The CDK writes one for each function's role.
  - W3005
  # A zone given by name, as the examples with a VPC of the user's have to.
  - W3010
