package offering

import (
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// kind is how a service offering settles CPU and memory.
type kind string

const (
	kindFixed         kind = "fixed"
	kindConstrained   kind = "constrained"
	kindUnconstrained kind = "unconstrained"
)

// bounds are the arguments of a constrained offering, which come back among its details.
var bounds = []string{"min_cpu_number", "max_cpu_number", "min_memory", "max_memory"}

func kindOf(o *serviceOffering) kind {
	switch {
	case !o.Iscustomized:
		return kindFixed
	case o.Serviceofferingdetails["mincpunumber"] != "":
		return kindConstrained
	}
	return kindUnconstrained
}

// kindIn returns the kind that a configuration asks for.
func (r serviceResource) kindIn(config tf.Config) kind {
	custom := !config.Given("cpu_number") || !config.Given("memory")
	if config.Has("customized") {
		custom = config.Bool("customized")
	}
	switch {
	case r.kind != "":
		return r.kind
	case !custom:
		return kindFixed
	case config.Given("min_cpu_number"):
		return kindConstrained
	}
	return kindUnconstrained
}

func sizeSchema(k kind) tf.Schema {
	descriptions := map[kind]map[string]string{
		kindFixed: {
			"cpu_number": "Number of CPU cores.", "cpu_speed": "Speed of each core in MHz.", "memory": "Memory in MiB.",
		},
		kindConstrained: {
			"cpu_speed":      "Speed of each core in MHz.",
			"min_cpu_number": "Lowest number of CPU cores that an instance may have.",
			"max_cpu_number": "Highest number of CPU cores that an instance may have.",
			"min_memory":     "Lowest amount of memory that an instance may have, in MiB.",
			"max_memory":     "Highest amount of memory that an instance may have, in MiB.",
		},
	}
	sizes := tf.Schema{}
	for name, description := range descriptions[k] {
		check := tf.AtLeast(minimumOf(name))
		if minimumOf(name) > 0 {
			check = tf.NonZero(check)
		}
		sizes[name] = &schema.Schema{
			Type: schema.TypeInt, Required: true, ForceNew: true, ValidateDiagFunc: check, Description: description,
		}
	}
	return sizes
}

// minimumOf returns the server's lower bound for a size argument.
func minimumOf(name string) int {
	switch name {
	case "cpu_speed":
		return 0
	case "memory":
		return 32
	}
	return 1
}

func expandSize(d *schema.ResourceData, k kind, p *cloudstack.CreateServiceOfferingParams) {
	p.SetCustomized(k != kindFixed)
	switch k {
	case kindFixed:
		p.SetCpuspeed(tf.Get[int](d, "cpu_speed"))
		p.SetCpunumber(tf.Get[int](d, "cpu_number"))
		p.SetMemory(tf.Get[int](d, "memory"))
	case kindConstrained:
		p.SetCpuspeed(tf.Get[int](d, "cpu_speed"))
		p.SetMincpunumber(tf.Get[int](d, "min_cpu_number"))
		p.SetMaxcpunumber(tf.Get[int](d, "max_cpu_number"))
		p.SetMinmemory(tf.Get[int](d, "min_memory"))
		p.SetMaxmemory(tf.Get[int](d, "max_memory"))
	case kindUnconstrained:
	}
}

func flattenSize(o *serviceOffering) tf.Values {
	values := tf.Values{
		"customized": o.Iscustomized, "cpu_number": o.Cpunumber, "cpu_speed": o.Cpuspeed, "memory": o.Memory,
	}
	for _, name := range bounds {
		values[name], _ = strconv.Atoi(o.Serviceofferingdetails[wireName(name)]) // Absent reads as 0.
	}
	return values
}

// sizeMatches reports whether an offering has the kind and size that were asked for.
func sizeMatches(d *schema.ResourceData, k kind, o *serviceOffering) bool {
	stored := flattenSize(o)
	for name := range sizeSchema(k) {
		if stored[name] != tf.Get[int](d, name) {
			return false
		}
	}
	return kindOf(o) == k
}

// wireName is the API's name for an argument that is named after it.
func wireName(argument string) string { return strings.ReplaceAll(argument, "_", "") }
