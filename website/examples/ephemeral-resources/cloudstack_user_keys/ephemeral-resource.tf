variable "user_id" {
  type        = string
  description = "ID of a user who has API keys."
}

ephemeral "cloudstack_user_keys" "team" {
  user_id = var.user_id
}

# The first provider has an admin's keys. This second one acts as the user.
provider "cloudstack" {
  alias      = "team"
  api_key    = ephemeral.cloudstack_user_keys.team.api_key
  secret_key = ephemeral.cloudstack_user_keys.team.secret_key
}

resource "cloudstack_affinity_group" "spread" {
  provider = cloudstack.team
  name     = "spread"
  type     = "host anti-affinity"
}
