# TYPE-domain-ID, TYPE-project-ID or TYPE-account-NAME-DOMAINID, followed by /TAG for a tagged limit.
# TYPE is a name or the API's number.
terraform import cloudstack_limits.research_gpus gpu-domain-0b6f3c1e-7d52-4a8e-9c41-5e2f8a7d3b90
