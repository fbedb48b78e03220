package offering

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const externalPrefix = "External:"

// serverDetails are the keys in which the server keeps other arguments, with those arguments.
var serverDetails = map[string]string{
	"mincpunumber": "min_cpu_number", "maxcpunumber": "max_cpu_number",
	"minmemory": "min_memory", "maxmemory": "max_memory", "zoneid": "zone_ids", "domainid": "domain_ids",
	"storagepolicy": policyKey, "purge.db.entities": "purge_resources",
	"leaseduration": "lease_duration", "leaseexpiryaction": "lease_expiry_action",
}

// plainKey can be part of a parameter's name.
var plainKey = regexp.MustCompile(`^[\w.:-]+$`)

func detailsSchema() *schema.Schema {
	return detailMap("Further settings of the offering. Before CloudStack 4.21, the entries `pciDevice` and "+
		"`vgpuType` are the way to give instances a GPU.", false)
}

func externalDetailsSchema() *schema.Schema {
	// Updating these would erase those of every other offering.
	return detailMap("Settings for the extension of an External hypervisor.", true)
}

func detailMap(description string, keyInName bool) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, ForceNew: true,
		Description: description, DiffSuppressFunc: tf.SameJSON,
		ValidateDiagFunc: tf.EachEntry(func(key, value string) string {
			if (keyInName || value == "" || key == "") && !plainKey.MatchString(key) {
				return "needs a key of only letters, digits and . : - _"
			}
			if keyInName {
				key = externalPrefix + key
			}
			return entryProblem(key, value)
		}),
	}
}

func entryProblem(key, value string) string {
	return cmp.Or(narrowProblem(key, tf.MaxText), narrowProblem(value, tf.MaxText))
}

// narrowText accepts tags. Like details, they go into columns of three bytes a character.
func narrowText(limit int) schema.SchemaValidateDiagFunc {
	return tf.Check(func(text string) string { return narrowProblem(text, limit) })
}

// narrowProblem matters most for details: the server refuses those only after it has stored the offering.
func narrowProblem(text string, limit int) string {
	for _, r := range text {
		if utf8.RuneLen(r) > 3 {
			return fmt.Sprintf("holds %q, a character that CloudStack's database cannot store there. Remove it", r)
		}
	}
	return tf.TextProblem(text, limit)
}

// expandDetails spells out both maps, since cloudstack-go sends external details and empty values in a form that the
// server misreads.
func expandDetails(d tf.Getter) api.Params {
	params, details := api.Params{}, tf.StringMap(d, "service_offering_details")
	for i, key := range slices.Sorted(maps.Keys(details)) {
		entry, value := fmt.Sprintf("serviceofferingdetails[%d].", i), details[key]
		if strings.HasPrefix(key, "extraconfig") {
			value = url.QueryEscape(value) // The server decodes these once more.
		}
		if value == "" {
			params[entry+key] = ""
		} else {
			params[entry+"key"], params[entry+"value"] = key, value
		}
	}
	for key, value := range tf.StringMap(d, "external_details") {
		params["externaldetails[0]."+key] = value
	}
	return params
}

func flattenDetails(o *serviceOffering) tf.Values {
	details, external := map[string]string{}, map[string]string{}
	for key, value := range o.Serviceofferingdetails {
		if name, isExternal := strings.CutPrefix(key, externalPrefix); isExternal {
			external[name] = value
		} else if serverDetails[key] == "" {
			details[key] = value
		}
	}
	return tf.Values{"service_offering_details": details, "external_details": external}
}

// keepUnreturnedDetails keeps the configured details that [flattenDetails] cannot give back: two that the server moves
// to the hidden disk offering, and those that stand for another argument.
func keepUnreturnedDetails(d tf.Getter, values tf.Values) {
	details, _ := values["service_offering_details"].(map[string]string)
	external, _ := values["external_details"].(map[string]string)
	for key, value := range tf.StringMap(d, "service_offering_details") {
		name, isExternal := strings.CutPrefix(key, externalPrefix)
		if isExternal {
			delete(external, name)
		}
		if bound := serverDetails[key]; slices.Contains(bounds, bound) && tf.Get[int](d, bound) == 0 {
			values[bound] = 0
		}
		moved := strings.EqualFold(key, "bandwidthLimitInMbps") || strings.EqualFold(key, "iopsLimit")
		if isExternal || moved || serverDetails[key] != "" {
			details[key] = value
		}
	}
}
