terraform {
  required_providers {
    cloudstack = { source = "localdomain/provider/cloudstack" }
  }
}

# The URL and the keys come from CLOUDSTACK_API_URL, CLOUDSTACK_API_KEY and CLOUDSTACK_SECRET_KEY.
provider "cloudstack" {
  default_tags {
    tags = { managed_by = "terraform" }
  }
}

data "cloudstack_vgpu_profile" "slice" {
  name = "sim-4q"
}

resource "cloudstack_service_offering_fixed" "desktop" {
  name       = "gpu.desktop"
  cpu_number = 2
  cpu_speed  = 1000
  memory     = 4096

  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.slice.id
  }
}
