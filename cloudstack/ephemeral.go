package cloudstack

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/service/kubernetes"
	"terraform-provider-cloudstack/cloudstack/internal/service/tenancy"
)

// EphemeralTypes returns the ephemeral resources. The manual lists each with the other types of the same name.
func EphemeralTypes() map[string]*schema.Resource {
	return map[string]*schema.Resource{
		"cloudstack_kubernetes_cluster_config": kubernetes.ClusterConfigEphemeral(),
		"cloudstack_user_keys":                 tenancy.UserKeysEphemeral(),
	}
}
