package network

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// setChanged passes a string argument to a parameter's setter if the plan changes it.
func setChanged(d *schema.ResourceData, key string, set func(string)) {
	if d.HasChange(key) {
		set(tf.Get[string](d, key))
	}
}

func zoneSchema() tf.Schema {
	return tf.Reference("zone", schema.Schema{Required: true, ForceNew: true, Description: "Name or ID of the zone."})
}

var validateDomain = tf.Check(func(name string) string {
	if len(name) > tf.MaxNetworkDomain || !tf.IsDNSName(name) {
		return fmt.Sprintf(`must be a DNS name of at most %d characters without a final dot, `+
			`such as "gpu.example.com", not %q`, tf.MaxNetworkDomain, name)
	}
	return ""
})
