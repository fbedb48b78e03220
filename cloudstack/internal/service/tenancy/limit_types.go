package tenancy

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type limitType struct {
	// name is the official provider's, and serverName the API's where that differs by more than underscores.
	name, serverName string
	// tagSetting lists the tags that the type can be limited by; "" if there can be none.
	tagSetting string
	// since is the first release that has the type; "" for all.
	since api.Release
}

const (
	hostTags    = "resource.limit.host.tags"
	storageTags = "resource.limit.storage.tags"
)

// limitTypes are indexed by their number in the API.
var limitTypes = []limitType{
	{name: "instance", serverName: "user_vm", tagSetting: hostTags},
	{name: "ip", serverName: "public_ip"},
	{name: "volume", tagSetting: storageTags},
	{name: "snapshot"},
	{name: "template"},
	{name: "project"},
	{name: "network"},
	{name: "vpc"},
	{name: "cpu", tagSetting: hostTags},
	{name: "memory", tagSetting: hostTags},
	{name: "primarystorage", tagSetting: storageTags},
	{name: "secondarystorage"},
	{name: "backup", since: "4.21"},
	{name: "backupstorage", since: "4.21"},
	{name: "bucket", since: "4.21"},
	{name: "objectstorage", since: "4.21"},
	{name: "gpu", tagSetting: hostTags, since: "4.21"},
}

// maxStorageLimit is the most GiB that the server can count in bytes. A larger limit wraps around, mostly to no limit
// at all.
const maxStorageLimit = math.MaxInt64 >> 30

func (t limitType) isStorage() bool { return strings.HasSuffix(t.name, "storage") }

// limitTypeNumber returns the number for any spelling of a type, or -1.
func limitTypeNumber(name string) int {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(strings.TrimSpace(name), "_", "")) }
	name = plain(name)
	return slices.IndexFunc(limitTypes, func(t limitType) bool {
		return name != "" && (name == t.name || name == plain(t.serverName))
	})
}

func limitTypeNames(keep func(limitType) bool) string {
	var names []string
	for _, t := range limitTypes {
		if keep(t) {
			names = append(names, "`"+t.name+"`")
		}
	}
	return strings.Join(names, ", ")
}

var (
	allLimitTypes      = limitTypeNames(func(limitType) bool { return true })
	taggableLimitTypes = limitTypeNames(func(t limitType) bool { return t.tagSetting != "" })

	validLimitType = tf.Check(func(name string) string {
		if limitTypeNumber(name) < 0 {
			return fmt.Sprintf("must be one of %s, not %q", allLimitTypes, name)
		}
		return ""
	})
)
