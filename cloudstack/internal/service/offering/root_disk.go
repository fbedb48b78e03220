package offering

import (
	"cmp"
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

	storageTypeDescription  = "Where the disks are stored: on `shared` storage, or on the host's `local` storage."
	provisioningDescription = "How the storage reserves space for the disks: `thin`, `sparse` or `fat`."
	cacheModeDescription    = "How the hypervisor caches the disks: `none`, `writeback`, `writethrough` or " +
		"`hypervisor_default`."
	storageTagsDescription = "Tags that a primary storage pool must have to hold the disks, joined by commas."
	reserveDescription     = "Space that is kept for hypervisor snapshots, as a percentage of the disk's size."
	minIOPSDescription     = "IOPS that the storage system guarantees each disk. Set `max_iops` too."
	maxIOPSDescription     = "Highest IOPS that the storage system allows each disk. Set `min_iops` too."
)

var (
	storageTypes      = []string{storageShared, storageLocal}
	provisioningTypes = []string{provisioningThin, "sparse", "fat"}
	cacheModes        = []string{"none", "writeback", "writethrough", "hypervisor_default"}
)

// rootDiskSchema describes the root disk: a link to a disk offering, or else the arguments of a hidden one.
func rootDiskSchema() tf.Schema {
	tags := tagListSchema(storageTagsDescription + " This is the same setting as `disk_offering.storage_tags`.")
	tags.DiffSuppressFunc = suppressDiskArgument
	return tf.Schema{
		"tags": tags,
		linkKey: {
			Type: schema.TypeString, Optional: true, ForceNew: true, DiffSuppressFunc: suppressHiddenLink,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_disk_offering resource or data source"),
			Description: "ID of a disk offering that gives root disks all their settings. If you set it, leave out " +
				"the storage tags, `encrypt_root` and the three disk blocks, except for `disk_offering_strictness`. " +
				"A value that differs from the disk offering's is refused.",
		},
		linkedKey: tf.Computed(schema.TypeBool,
			"Whether root disks come from the disk offering in `disk_offering_id`."),
		"disk_offering":   diskOfferingBlock(),
		"disk_hypervisor": diskBlock("Limits that the hypervisor puts on root disks.", rateSchema()),
		"disk_storage": diskBlock("Guarantees that the storage system gives root disks.", tf.Schema{
			"customized_iops": {
				Type: schema.TypeBool, Optional: true, Description: "Whether each instance chooses its own IOPS.",
			},
			"min_iops":                    diskNumber(minIOPSDescription),
			"max_iops":                    diskNumber(maxIOPSDescription),
			"hypervisor_snapshot_reserve": diskNumber(reserveDescription),
		}),
	}
}

// rootDiskArguments are the arguments of the disk_offering block that all four types have.
func rootDiskArguments() tf.Schema {
	provisioning := fixedChoice(provisioningDescription, provisioningTypes)
	provisioning.Default = provisioningThin
	return tf.Schema{
		"provisioning_type": provisioning,
		"cache_mode":        fixedChoice(cacheModeDescription, cacheModes),
		"root_disk_size": diskNumber("Size of root disks in GiB. If you leave it out, the template or the instance " +
			"decides the size."),
		"disk_offering_strictness": {
			Type: schema.TypeBool, Optional: true,
			Description: "Whether instances are forbidden to change the offering of their root disk.",
		},
	}
}

func diskOfferingBlock() *schema.Schema {
	arguments := tf.Merge(rootDiskArguments(), tf.Schema{"storage_type": storageTypeSchema()})
	block := diskBlock("Settings of the root disk. If you remove the whole block, `storage_tags` is cleared and the "+
		"other settings stay as they are.", arguments)
	block.Computed = true
	arguments["storage_tags"] = &schema.Schema{
		Type: schema.TypeString, Optional: true, ValidateDiagFunc: narrowText(tf.MaxText),
		Description: storageTagsDescription,
	}
	return block
}

func storageTypeSchema() *schema.Schema {
	storageType := fixedChoice(storageTypeDescription, storageTypes)
	storageType.Default = storageShared
	return storageType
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
	return &schema.Schema{
		Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.Between(1, math.MaxInt), Description: description,
	}
}

// rateSchema has the twelve rate limits, which are named after their parameters.
func rateSchema() tf.Schema {
	rates := tf.Schema{}
	for unit, words := range map[string]string{"bytes": "bytes", "iops": "operations"} {
		for _, direction := range []string{"read", "write"} {
			name := unit + "_" + direction + "_rate"
			rates[name] = diskNumber(fmt.Sprintf("Highest lasting %s rate, in %s per second.", direction, words))
			rates[name+"_max"] = diskNumber(fmt.Sprintf("Highest %s rate in a burst, in %s per second.", direction,
				words))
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
	storageType := cmp.Or(tf.Get[string](d, "storage_type"), tf.Get[string](d, "disk_offering.0.storage_type"))
	tf.SetGiven(p.SetStoragetype, strings.ToLower(storageType))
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

// rootDiskOf returns the disk offering that a service offering repeats in its own fields.
func rootDiskOf(o *serviceOffering) *cloudstack.DiskOffering {
	return &cloudstack.DiskOffering{
		Tags: o.Storagetags, Storagetype: o.Storagetype, Encrypt: o.Encryptroot, Provisioningtype: o.Provisioningtype,
		CacheMode: o.CacheMode, Disksize: o.Rootdisksize, Hypervisorsnapshotreserve: o.Hypervisorsnapshotreserve,
		Iscustomizediops: o.Iscustomizediops, Miniops: o.Miniops, Maxiops: o.Maxiops,
		DiskBytesReadRate: o.DiskBytesReadRate, DiskBytesReadRateMax: o.DiskBytesReadRateMax,
		DiskBytesWriteRate: o.DiskBytesWriteRate, DiskBytesWriteRateMax: o.DiskBytesWriteRateMax,
		DiskIopsReadRate: o.DiskIopsReadRate, DiskIopsReadRateMax: o.DiskIopsReadRateMax,
		DiskIopsWriteRate: o.DiskIopsWriteRate, DiskIopsWriteRateMax: o.DiskIopsWriteRateMax,
		DiskBytesReadRateMaxLength:  o.DiskBytesReadRateMaxLength,
		DiskBytesWriteRateMaxLength: o.DiskBytesWriteRateMaxLength,
		DiskIopsReadRateMaxLength:   o.DiskIopsReadRateMaxLength,
		DiskIopsWriteRateMaxLength:  o.DiskIopsWriteRateMaxLength,
	}
}

func flattenRootDisk(disk *cloudstack.DiskOffering, strict bool) tf.Values {
	return tf.Values{
		"tags":         disk.Tags,
		"storage_tags": disk.Tags,
		"storage_type": disk.Storagetype,
		"encrypt_root": disk.Encrypt,
		"disk_offering": []tf.Values{{
			"storage_type":             disk.Storagetype,
			"provisioning_type":        disk.Provisioningtype,
			"cache_mode":               disk.CacheMode,
			"root_disk_size":           int(disk.Disksize),
			"storage_tags":             disk.Tags,
			"disk_offering_strictness": strict,
		}},
		"disk_storage": blockUnlessEmpty(tf.Values{
			"customized_iops":             disk.Iscustomizediops,
			"min_iops":                    int(disk.Miniops),
			"max_iops":                    int(disk.Maxiops),
			"hypervisor_snapshot_reserve": disk.Hypervisorsnapshotreserve,
		}),
		"disk_hypervisor": blockUnlessEmpty(flattenRates(disk)),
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
