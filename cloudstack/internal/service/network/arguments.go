package network

import (
	"fmt"
	"regexp"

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

const maxDomainLength = 190

const domainLabel = `[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?`

var domainPattern = regexp.MustCompile(`^(?i)(` + domainLabel + `\.)*` + domainLabel + `$`)

var validateDomain = tf.Check(func(name string) string {
	if len(name) > maxDomainLength || !domainPattern.MatchString(name) {
		return fmt.Sprintf(`must be a DNS name of at most %d characters without a final dot, `+
			`such as "gpu.example.com", not %q`, maxDomainLength, name)
	}
	return ""
})
