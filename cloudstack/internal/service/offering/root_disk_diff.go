package offering

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	strictnessPath = "disk_offering.0.disk_offering_strictness"
	blockTagsPath  = "disk_offering.0.storage_tags"
)

// storageTagPaths are the places where storage tags can be written. They all mean the same.
var storageTagPaths = []string{"tags", blockTagsPath, "storage_tags"}

func wantedStorageTags(config tf.Config) (tags string) {
	for _, path := range storageTagPaths {
		tags = cmp.Or(tags, config.String(path))
	}
	return tags
}

// keepStorageTagsPlace reports storage tags where the state has them: in tags, unless they are in the block.
func keepStorageTagsPlace(d *schema.ResourceData, values tf.Values) {
	block, name := locate(values, blockTagsPath)
	inBlock := tf.Get[string](d, blockTagsPath)
	if config := tf.ConfigOf(d); config.Given("tags") && !config.Given(blockTagsPath) {
		inBlock = "" // Left over from a block that was removed.
	}
	if stored, _ := block[name].(string); inBlock == "" || tf.SameList(inBlock, stored) {
		block[name] = inBlock
	}
	if inBlock != "" && tf.Get[string](d, "tags") == "" {
		values["tags"] = ""
	}
}

// planRemovedBlockTags clears storage tags that went with their block. The SDK plans nothing for a removed computed
// block.
func planRemovedBlockTags(d *schema.ResourceDiff) error {
	const key = "disk_offering"
	if config := tf.ConfigOf(d); config.Given(key) || config.Given("tags") || !tf.StateOf(d).Given(blockTagsPath) {
		return nil
	}
	block, _ := d.Get(key + ".0").(tf.Values)
	return d.SetNew(key, []tf.Values{tf.Merge(block, tf.Values{"storage_tags": ""})})
}

// suppressDiskArgument hides the diffs of root disk arguments that would change nothing on the server.
func suppressDiskArgument(path, old, planned string, d *schema.ResourceData) bool {
	config := tf.ConfigOf(d)
	block, isCount := strings.CutSuffix(path, ".#")
	switch {
	case config.Given("disk_offering_id") && path != strictnessPath && block != "disk_offering":
		return true
	case d.Id() == "" || !config.Known(block):
		return false
	case slices.Contains(storageTagPaths, path):
		stored := cmp.Or(tf.Get[string](tf.Old(d), "tags"), tf.Get[string](tf.Old(d), blockTagsPath))
		return config.Known("tags") && config.Known(blockTagsPath) && tf.SameList(stored, wantedStorageTags(config))
	case isCount:
		// A block with nothing but zeros is the same as none.
		return block != "disk_offering" && len(givenIn(config, block)) == 0 && len(givenIn(tf.StateOf(d), block)) == 0
	}
	unset := []string{"", "0", "false"}
	return slices.Contains(unset, old) && slices.Contains(unset, planned)
}

// suppressHiddenLink hides the removal of an ID that is not known to be a real link: the official provider stored the
// hidden disk offering's.
func suppressHiddenLink(path, _, _ string, d *schema.ResourceData) bool {
	return d.Id() != "" && !tf.ConfigOf(d).Given(path) && !tf.Get[bool](tf.Old(d), "disk_offering_linked")
}

// givenIn returns the paths of a disk block's arguments that are not zero.
func givenIn(config tf.Config, block string) []string {
	var paths []string
	for _, name := range config.Names(block + ".0") {
		if path := block + ".0." + name; config.Given(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
