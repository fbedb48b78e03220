package offering

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// expandService returns the create request. An attribute that the resource's type lacks reads as unset.
func expandService(d *schema.ResourceData, k kind) api.Request {
	p := api.SDK.ServiceOffering.NewCreateServiceOfferingParams(expandDisplayText(d), tf.Get[string](d, "name"))
	p.SetOfferha(tf.Get[bool](d, "offer_ha"))
	p.SetLimitcpuuse(tf.Get[bool](d, "limit_cpu_use"))
	p.SetIsvolatile(tf.Get[bool](d, "is_volatile"))
	p.SetPurgeresources(tf.Get[bool](d, "purge_resources"))
	p.SetIssystem(tf.Get[bool](d, "is_system"))
	p.SetDynamicscalingenabled(tf.Get[bool](d, "dynamic_scaling_enabled"))
	if tf.ConfigOf(d).Has("network_rate") {
		p.SetNetworkrate(tf.Get[int](d, "network_rate"))
	}
	tf.SetGiven(p.SetHosttags, expandTagList(tf.Get[string](d, "host_tags")))
	tf.SetGiven(p.SetDeploymentplanner, tf.Get[string](d, "deployment_planner"))
	tf.SetGiven(p.SetSystemvmtype, tf.Chosen(d, "system_vm_type", systemVMTypes...))
	tf.SetGiven(p.SetLeaseduration, tf.Get[int](d, "lease_duration"))
	tf.SetGiven(p.SetLeaseexpiryaction, tf.Chosen(d, "lease_expiry_action", leaseActions...))
	expandSize(d, k, p)
	expandGPU(d, p)
	rates := expandRootDisk(d, p)
	return api.Build(api.SDK.ServiceOffering.CreateServiceOffering, p).
		With(rates).With(expandAudience(d)).With(expandDetails(d))
}

// flattenService returns every attribute of every service offering type, as the server has it.
func flattenService(o *serviceOffering) tf.Values {
	root := flattenRootDisk(rootDiskOf(o), o.Diskofferingstrictness)
	values := tf.Merge(flattenSize(o), root, flattenDetails(o), tf.Values{
		"name":                    o.Name,
		"display_text":            o.Displaytext,
		"state":                   flattenState(o.State),
		"host_tags":               o.Hosttags,
		"offer_ha":                o.Offerha,
		"limit_cpu_use":           o.Limitcpuuse,
		"is_volatile":             o.Isvolatile,
		"dynamic_scaling_enabled": o.Dynamicscalingenabled,
		"deployment_planner":      o.Deploymentplanner,
		"purge_resources":         o.Purgeresources,
		"lease_duration":          o.Leaseduration,
		"lease_expiry_action":     o.Leaseexpiryaction,
		"is_system":               o.Issystem,
		"system_vm_type":          o.Systemvmtype,
		"zone_ids":                tf.SplitList(o.Zoneid),
		"domain_ids":              tf.SplitList(o.Domainid),
		policyKey:                 o.Vspherestoragepolicy,
		unlimitedKey:              o.Networkrate != nil && *o.Networkrate == 0,
		"gpu":                     flattenGPU(o),
	})
	if o.Networkrate != nil {
		values["network_rate"] = *o.Networkrate
	}
	return values
}

// keepWrittenForms puts values back in the form that the state has, where that means the same as the server's.
func keepWrittenForms(d *schema.ResourceData, values tf.Values) {
	for _, name := range []string{"host_tags", "storage_tags", "tags"} {
		if stored, _ := values[name].(string); tf.SameList(tf.Get[string](d, name), stored) {
			values[name] = tf.Get[string](d, name)
		}
	}
	keepStorageTagsPlace(d, values)
	keepUnreturnedDetails(d, values)
}

// locate returns the values that hold "name" or "block.0.name", and the name. A missing block gives new, empty values.
func locate(values tf.Values, path string) (parent tf.Values, name string) {
	block, name, nested := strings.Cut(path, ".0.")
	if !nested {
		return values, path
	}
	if blocks, _ := values[block].([]tf.Values); len(blocks) > 0 {
		return blocks[0], name
	}
	return tf.Values{}, name
}

func valueAt(values tf.Values, path string) any {
	parent, name := locate(values, path)
	return parent[name]
}

func isZero(value any) bool {
	return value == nil || value == 0 || value == int64(0) || value == "" || value == false
}
