package offering

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// maxDiskText is how many characters a disk offering's display text holds, and a new one's tags.
const maxDiskText = 4096

// diskServerDetails are the keys in which the server keeps a disk offering's other arguments.
var diskServerDetails = []string{"zoneid", "domainid", "storagepolicy"}

func diskSchema() tf.Schema {
	fixedNumber := func(description string) *schema.Schema {
		number := diskNumber(description)
		number.ForceNew = true
		return number
	}
	flag := func(description string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeBool, Optional: true, ForceNew: true, Description: description}
	}
	tags := tagListSchema(storageTagsDescription + " A change to more than 255 characters replaces the offering.")
	tags.ValidateDiagFunc = narrowText(maxDiskText)
	cacheMode := fixedChoice(cacheModeDescription, cacheModes)
	cacheMode.ForceNew = false
	return tf.Merge(audienceSchema(), rateSchema(), tf.Schema{
		"name":         nameSchema(),
		"display_text": displayTextSchema(maxDiskText),
		"state":        stateSchema(),
		"disk_size":    fixedNumber("Size of each disk in GiB. Set either this or `customized`."),
		"customized": {
			Type: schema.TypeBool, Optional: true, Computed: true, ForceNew: true,
			Description: "Whether each disk chooses its own size.",
		},
		"disk_size_strictness": flag("Whether disks are forbidden to change their size."),
		"encrypt":              flag("Whether disks are encrypted."),
		"tags":                 tags,
		"cache_mode":           cacheMode,
		"storage_type":         lateDefault(fixedChoice(storageTypeDescription, storageTypes), storageShared),
		"provisioning_type":    lateDefault(fixedChoice(provisioningDescription, provisioningTypes), provisioningThin),
		"display_offering": lateDefault(&schema.Schema{
			Type: schema.TypeBool, Optional: true, Description: "Whether the UI shows the offering to users.",
		}, true),
		"customized_iops":             flag("Whether each disk chooses its own IOPS."),
		"min_iops":                    fixedNumber(minIOPSDescription),
		"max_iops":                    fixedNumber(maxIOPSDescription),
		"hypervisor_snapshot_reserve": fixedNumber(reserveDescription),
		"details": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, ForceNew: true,
			ValidateDiagFunc: tf.EachEntry(diskDetailProblem), DiffSuppressFunc: tf.SameJSON,
			Description: "Further settings, which CloudStack passes to the storage plugin.",
		},
	})
}

// lateDefault gives a default to an argument that the official provider's state lacks. Its offerings have the
// server's defaults, so until a refresh a missing value stands for the default.
func lateDefault[T string | bool](argument *schema.Schema, value T) *schema.Schema {
	argument.Default = value
	argument.DiffSuppressFunc = func(_, old, planned string, d *schema.ResourceData) bool {
		return d.Id() != "" && strings.EqualFold(cmp.Or(old, fmt.Sprint(value)), planned)
	}
	return argument
}

func diskDetailProblem(key, value string) string {
	switch {
	case slices.Contains(diskServerDetails, key):
		return "is one that CloudStack keeps for itself. Remove it; zone_ids and domain_ids set zones and domains"
	case !plainKey.MatchString(key):
		return "needs a key of only letters, digits and . : - _"
	}
	return entryProblem(key, value)
}

func expandDisk(d *schema.ResourceData) api.Request {
	p := api.SDK.DiskOffering.NewCreateDiskOfferingParams(expandDisplayText(d), tf.Get[string](d, "name"))
	size, low := int64(tf.Get[int](d, "disk_size")), int64(tf.Get[int](d, "min_iops"))
	tf.SetGiven(p.SetDisksize, size)
	p.SetCustomized(size == 0)
	p.SetDisksizestrictness(tf.Get[bool](d, "disk_size_strictness"))
	p.SetEncrypt(tf.Get[bool](d, "encrypt"))
	p.SetDisplayoffering(expandDisplayOffering(d))
	tf.SetGiven(p.SetTags, expandTagList(tf.Get[string](d, "tags")))
	tf.SetGiven(p.SetStoragetype, strings.ToLower(tf.Get[string](d, "storage_type")))
	tf.SetGiven(p.SetProvisioningtype, strings.ToLower(tf.Get[string](d, "provisioning_type")))
	tf.SetGiven(p.SetCachemode, strings.ToLower(tf.Get[string](d, "cache_mode")))
	tf.SetGiven(p.SetHypervisorsnapshotreserve, tf.Get[int](d, "hypervisor_snapshot_reserve"))
	// The server keeps the two bounds only beside an explicit false.
	if custom := tf.Get[bool](d, "customized_iops"); custom || low > 0 {
		p.SetCustomizediops(custom)
	}
	tf.SetGiven(p.SetMiniops, low)
	tf.SetGiven(p.SetMaxiops, int64(tf.Get[int](d, "max_iops")))
	more := expandDiskRates(d).With(expandAudience(d))
	for key, value := range tf.StringMap(d, "details") {
		more["details[0]."+key] = value
	}
	return api.Build(api.SDK.DiskOffering.CreateDiskOffering, p).With(more)
}

// expandDisplayOffering reads the configuration, because a state without the value would read as false.
func expandDisplayOffering(d *schema.ResourceData) bool {
	config := tf.ConfigOf(d)
	return !config.Has("display_offering") || config.Bool("display_offering")
}

// expandDiskRates returns the rate limits that are new or changed.
func expandDiskRates(d *schema.ResourceData) api.Params {
	rates := api.Params{}
	for name := range rateSchema() {
		if d.HasChange(name) {
			rates[wireName(name)] = strconv.Itoa(tf.Get[int](d, name))
		}
	}
	return rates
}

func flattenDisk(o *cloudstack.DiskOffering) tf.Values {
	details := tf.Merge(o.Details)
	maps.DeleteFunc(details, func(key, _ string) bool { return slices.Contains(diskServerDetails, key) })
	return tf.Merge(flattenRates(o), tf.Values{
		"id":                          o.Id,
		"name":                        o.Name,
		"display_text":                o.Displaytext,
		"state":                       flattenState(o.State),
		"disk_size":                   o.Disksize,
		"customized":                  o.Iscustomized,
		"disk_size_strictness":        o.Disksizestrictness,
		"encrypt":                     o.Encrypt,
		"tags":                        o.Tags,
		"cache_mode":                  o.CacheMode,
		"storage_type":                o.Storagetype,
		"provisioning_type":           o.Provisioningtype,
		"display_offering":            o.Displayoffering,
		"customized_iops":             o.Iscustomizediops,
		"min_iops":                    o.Miniops,
		"max_iops":                    o.Maxiops,
		"hypervisor_snapshot_reserve": o.Hypervisorsnapshotreserve,
		"details":                     details,
		"zone_ids":                    tf.SplitList(o.Zoneid),
		"domain_ids":                  tf.SplitList(o.Domainid),
		policyKey:                     o.Vspherestoragepolicy,
	})
}
