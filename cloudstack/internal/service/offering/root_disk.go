package offering

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	storageShared    = "shared"
	storageLocal     = "local"
	provisioningThin = "thin"

	storageTypeDescription  = "`shared` (the default) or `local`."
	provisioningDescription = "`thin` (the default), `sparse` or `fat`."
	cacheModeDescription    = "`none`, `writeback`, `writethrough` or, from CloudStack 4.22, `hypervisor_default`."
	storageTagsDescription  = "Comma-separated tags that a primary storage pool must have."
)

var (
	storageTypes      = []string{storageShared, storageLocal}
	provisioningTypes = []string{provisioningThin, "sparse", "fat"}
	cacheModes        = []string{"none", "writeback", "writethrough", "hypervisor_default"}
)

// rootDiskSchema describes the root disk: a link to a disk offering, or else the arguments of a hidden one.
func rootDiskSchema() tf.Schema {
	tags := tagListSchema("Storage tags: comma-separated tags that a primary storage pool must have. The same as `disk_offering.storage_tags`.")
	tags.DiffSuppressFunc = suppressDiskArgument
	return tf.Schema{
		"tags": tags,
		"disk_offering_id": {
			Type: schema.TypeString, Optional: true, ForceNew: true, DiffSuppressFunc: suppressHiddenLink,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_disk_offering resource or data source"),
			Description: "ID of a disk offering for root disks. CloudStack then ignores `tags`, `encrypt_root` and the three disk blocks, " +
				"except `disk_offering_strictness`.",
		},
		"disk_offering_linked": tf.Computed(schema.TypeBool, "Whether root disks come from the disk offering in `disk_offering_id`."),
		"disk_offering":        diskOfferingBlock(),
		"disk_hypervisor":      diskBlock("Limits that the hypervisor puts on root disks.", rateSchema()),
		"disk_storage": diskBlock("Guarantees that the storage system gives root disks.", tf.Schema{
			"customized_iops":             {Type: schema.TypeBool, Optional: true, Description: "Let each instance choose its IOPS."},
			"min_iops":                    diskNumber("IOPS that each disk is guaranteed. Needs `max_iops`."),
			"max_iops":                    diskNumber("IOPS that each disk may use. Needs `min_iops`."),
			"hypervisor_snapshot_reserve": diskNumber("Space kept for hypervisor snapshots, as a percentage of the disk."),
		}),
	}
}

func diskOfferingBlock() *schema.Schema {
	storageType, provisioning := fixedChoice(storageTypeDescription, storageTypes), fixedChoice(provisioningDescription, provisioningTypes)
	storageType.Default, provisioning.Default = storageShared, provisioningThin
	arguments := tf.Schema{
		"storage_type":             storageType,
		"provisioning_type":        provisioning,
		"cache_mode":               fixedChoice(cacheModeDescription, cacheModes),
		"root_disk_size":           diskNumber("Size of root disks in GiB. Left out, the template or the instance decides."),
		"disk_offering_strictness": {Type: schema.TypeBool, Optional: true, Description: "Forbid instances to change their root disk's offering."},
	}
	block := diskBlock("The root disk. CloudStack always reports it, so removing the whole block clears `storage_tags` and resets nothing else.", arguments)
	block.Computed = true
	arguments["storage_tags"] = &schema.Schema{
		Type: schema.TypeString, Optional: true, ValidateDiagFunc: narrowText(tf.MaxText), Description: storageTagsDescription,
	}
	return block
}

// diskBlock is a block whose arguments replace the offering. The block's own DiffSuppressFunc covers them all.
func diskBlock(description string, arguments tf.Schema) *schema.Schema {
	for _, argument := range arguments {
		argument.ForceNew = true
	}
	return &schema.Schema{
		Type: schema.TypeList, Optional: true, MaxItems: 1, Description: description,
		Elem: &schema.Resource{Schema: arguments}, DiffSuppressFunc: suppressDiskArgument,
	}
}

func diskNumber(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.Between(1, math.MaxInt), Description: description}
}

// rateSchema has the twelve rate limits, which are named after their parameters.
func rateSchema() tf.Schema {
	rates := tf.Schema{}
	for unit, words := range map[string]string{"bytes": "bytes", "iops": "operations"} {
		for _, direction := range []string{"read", "write"} {
			name := unit + "_" + direction + "_rate"
			rates[name] = diskNumber(fmt.Sprintf("Sustained %s rate, in %s per second.", direction, words))
			rates[name+"_max"] = diskNumber(fmt.Sprintf("Burst %s rate, in %s per second.", direction, words))
			rates[name+"_max_length"] = diskNumber(fmt.Sprintf("Seconds that a burst at `%s_max` may last.", name))
		}
	}
	return rates
}

func flattenRates(o *cloudstack.DiskOffering) tf.Values {
	return tf.Values{
		"bytes_read_rate":             int(o.DiskBytesReadRate),
		"bytes_read_rate_max":         int(o.DiskBytesReadRateMax),
		"bytes_read_rate_max_length":  int(o.DiskBytesReadRateMaxLength),
		"bytes_write_rate":            int(o.DiskBytesWriteRate),
		"bytes_write_rate_max":        int(o.DiskBytesWriteRateMax),
		"bytes_write_rate_max_length": int(o.DiskBytesWriteRateMaxLength),
		"iops_read_rate":              int(o.DiskIopsReadRate),
		"iops_read_rate_max":          int(o.DiskIopsReadRateMax),
		"iops_read_rate_max_length":   int(o.DiskIopsReadRateMaxLength),
		"iops_write_rate":             int(o.DiskIopsWriteRate),
		"iops_write_rate_max":         int(o.DiskIopsWriteRateMax),
		"iops_write_rate_max_length":  int(o.DiskIopsWriteRateMaxLength),
	}
}

// expandRootDisk sets the root disk's parameters, and returns the rate limits.
func expandRootDisk(d *schema.ResourceData, p *cloudstack.CreateServiceOfferingParams) api.Params {
	p.SetDiskofferingstrictness(tf.Get[bool](d, strictnessPath))
	if link := tf.Get[string](d, "disk_offering_id"); link != "" {
		p.SetDiskofferingid(link)
		return nil
	}
	p.SetEncryptroot(tf.Get[bool](d, "encrypt_root"))
	tf.SetGiven(p.SetTags, expandTagList(wantedStorageTags(tf.ConfigOf(d))))
	tf.SetGiven(p.SetStoragetype, strings.ToLower(cmp.Or(tf.Get[string](d, "storage_type"), tf.Get[string](d, "disk_offering.0.storage_type"))))
	tf.SetGiven(p.SetProvisioningtype, strings.ToLower(tf.Get[string](d, "disk_offering.0.provisioning_type")))
	tf.SetGiven(p.SetCachemode, strings.ToLower(tf.Get[string](d, "disk_offering.0.cache_mode")))
	tf.SetGiven(p.SetRootdisksize, int64(tf.Get[int](d, "disk_offering.0.root_disk_size")))
	tf.SetGiven(p.SetHypervisorsnapshotreserve, tf.Get[int](d, "disk_storage.0.hypervisor_snapshot_reserve"))
	custom, low := tf.Get[bool](d, "disk_storage.0.customized_iops"), tf.Get[int](d, "disk_storage.0.min_iops")
	// The server keeps the two bounds only beside an explicit false, which it refuses for system offerings.
	if (custom || low > 0) && !tf.Get[bool](d, "is_system") {
		p.SetCustomizediops(custom)
	}
	tf.SetGiven(p.SetMiniops, int64(low))
	tf.SetGiven(p.SetMaxiops, int64(tf.Get[int](d, "disk_storage.0.max_iops")))
	rates := api.Params{}
	for name := range rateSchema() {
		if rate := tf.Get[int](d, "disk_hypervisor.0."+name); rate > 0 {
			rates[wireName(name)] = strconv.Itoa(rate)
		}
	}
	return rates
}

func flattenRootDisk(o *serviceOffering) tf.Values {
	return tf.Values{
		"tags":         o.Storagetags,
		"storage_tags": o.Storagetags,
		"storage_type": o.Storagetype,
		"encrypt_root": o.Encryptroot,
		"disk_offering": []tf.Values{{
			"storage_type":             o.Storagetype,
			"provisioning_type":        o.Provisioningtype,
			"cache_mode":               o.CacheMode,
			"root_disk_size":           int(o.Rootdisksize),
			"storage_tags":             o.Storagetags,
			"disk_offering_strictness": o.Diskofferingstrictness,
		}},
		"disk_storage": blockUnlessEmpty(tf.Values{
			"customized_iops":             o.Iscustomizediops,
			"min_iops":                    int(o.Miniops),
			"max_iops":                    int(o.Maxiops),
			"hypervisor_snapshot_reserve": o.Hypervisorsnapshotreserve,
		}),
		"disk_hypervisor": blockUnlessEmpty(flattenRates(&cloudstack.DiskOffering{
			DiskBytesReadRate: o.DiskBytesReadRate, DiskBytesReadRateMax: o.DiskBytesReadRateMax, DiskBytesReadRateMaxLength: o.DiskBytesReadRateMaxLength,
			DiskBytesWriteRate: o.DiskBytesWriteRate, DiskBytesWriteRateMax: o.DiskBytesWriteRateMax, DiskBytesWriteRateMaxLength: o.DiskBytesWriteRateMaxLength,
			DiskIopsReadRate: o.DiskIopsReadRate, DiskIopsReadRateMax: o.DiskIopsReadRateMax, DiskIopsReadRateMaxLength: o.DiskIopsReadRateMaxLength,
			DiskIopsWriteRate: o.DiskIopsWriteRate, DiskIopsWriteRateMax: o.DiskIopsWriteRateMax, DiskIopsWriteRateMaxLength: o.DiskIopsWriteRateMaxLength,
		})),
	}
}

func blockUnlessEmpty(block tf.Values) []tf.Values {
	for _, value := range block {
		if !isZero(value) {
			return []tf.Values{block}
		}
	}
	return nil
}

// flattenLink settles disk_offering_id, and blanks the values that are the linked disk offering's own. The link
// never changes, so the server is asked only about an ID from an import or from the official provider's state.
func flattenLink(ctx context.Context, c *api.Client, d *schema.ResourceData, o *serviceOffering, values tf.Values) error {
	link, linked := tf.Get[string](d, "disk_offering_id"), tf.Get[bool](d, "disk_offering_linked")
	if link != "" && !linked {
		link = cmp.Or(o.Diskofferingid, link)
		var err error
		if linked, err = isShared(ctx, c, link); err != nil {
			return err
		}
	}
	values["disk_offering_linked"], values["disk_offering_id"] = linked, ""
	if linked {
		values["disk_offering_id"] = cmp.Or(o.Diskofferingid, link)
		values["tags"], values["encrypt_root"], values["disk_storage"], values["disk_hypervisor"] = "", false, nil, nil
		values["disk_offering"] = []tf.Values{{"disk_offering_strictness": o.Diskofferingstrictness}}
	}
	return nil
}

// refuseSharedEdit fails if new storage tags would be written to a disk offering that others use too.
func refuseSharedEdit(ctx context.Context, c *api.Client, o *serviceOffering) error {
	shared, err := isShared(ctx, c, o.Diskofferingid)
	if !shared {
		return err
	}
	return fmt.Errorf("the storage tags of offering %q belong to the disk offering %q, which other offerings and disks may use. "+
		"Leave them as %q here, and change them on that disk offering", o.Name, o.Diskofferingname, o.Storagetags)
}
