package cloudstack_test

import (
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The tests in this file name what a new type has forgotten.

func eachResource(check func(name string, r tf.Resource)) {
	resources := cloudstack.Provider().ResourcesMap
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		check(name, tf.Describe(resources[name]))
	}
}

func TestEveryResourceHasAnImporter(t *testing.T) {
	eachResource(func(name string, r tf.Resource) {
		assert.NotNil(t, r.Import, "%s has no Import", name)
	})
}

func TestEveryKindAgreesWithItsResource(t *testing.T) {
	resources := cloudstack.Provider().ResourcesMap
	for _, kind := range acctest.ManagedKinds() {
		if assert.NotNil(t, resources[kind.Resource], "%s has no line in provider.go", kind.Resource) {
			made := tf.Describe(resources[kind.Resource]).Kind
			assert.Equal(t, kind.Command, made.Command, "the Kind of %s", kind.Resource)
		}
	}
}

func TestKindsAreDeclaredOnce(t *testing.T) {
	declared := map[string]bool{}
	for _, kind := range kinds.All() {
		assert.False(t, declared[kind.Command+kind.Noun], "the %s is declared twice", kind.Noun)
		declared[kind.Command+kind.Noun] = true
	}
	for path, source := range sources(t, "internal") {
		if dir := filepath.Base(filepath.Dir(path)); dir != "kinds" && !strings.HasSuffix(path, "_test.go") {
			assert.False(t, kindLiteral.MatchString(source), "%s declares a kind: move it to package kinds", path)
		}
	}
}

var kindLiteral = regexp.MustCompile(`[^\]]api\.Kind\{\s*\w+:`)

func TestEveryKindIsInATranscript(t *testing.T) {
	recorded := acctest.RecordedCommands(t)
	for _, kind := range acctest.ManagedKinds() {
		_, found := recorded[kind.Command]
		assert.True(t, found, "%s: record a transcript with %s", kind.Resource, kind.Command)
	}
}

// synchronous are the resources without a kind that never wait for a job. The transcripts tell that of the others.
var synchronous = []string{"cloudstack_gpu_discovery", "cloudstack_limits", "cloudstack_template_permission"}

func TestResourcesThatWaitForJobsHaveTimeouts(t *testing.T) {
	startsJob := acctest.RecordedCommands(t)
	eachResource(func(name string, r tf.Resource) {
		if r.Timeout > 0 || slices.Contains(synchronous, name) {
			return
		}
		recorded := false
		for _, verb := range []string{"create", "register", "add", "update", "delete"} {
			command := acctest.CommandOf(verb, r.Kind)
			async, found := startsJob[command]
			assert.False(t, async, "%s needs a Timeout, because %s starts a job", name, command)
			recorded = recorded || found
		}
		assert.True(t, recorded, "%s needs a Timeout, or a transcript which shows that it starts no job", name)
	})
}

// notObjects are arguments that end in _id without naming an object of the cloud.
var notObjects = []string{
	"cloudstack_gpu_card.device_id", "cloudstack_gpu_card.vendor_id",
	"cloudstack_domain.domain_id", "cloudstack_disk.device_id", "cloudstack_attach_volume.device_id",
	"cloudstack_snapshot_policy.custom_id",
}

func TestEveryReferenceIsCheckedAtPlanTime(t *testing.T) {
	eachResource(func(name string, r tf.Resource) {
		for _, path := range references("", r.Schema) {
			needed := slices.ContainsFunc(r.Needs, func(n tf.Need) bool { return n.Path == path })
			assert.True(t, needed || slices.Contains(notObjects, name+"."+path), "%s has no Need for %s", name, path)
		}
	})
}

// references returns the arguments that are a [tf.Reference], or that end in _id or _ids.
func references(within string, attributes tf.Schema) (paths []string) {
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		attribute := attributes[name]
		block, isBlock := attribute.Elem.(*schema.Resource)
		switch {
		case !attribute.Required && !attribute.Optional:
		case isBlock:
			paths = append(paths, references(within+name+".*.", block.Schema)...)
		case strings.HasSuffix(name, "_id"), strings.HasSuffix(name, "_ids"),
			attributes[name+"_id"] != nil && attributes[name+"_name"] != nil:
			paths = append(paths, within+name)
		}
	}
	return paths
}

func TestEveryTypeHasATestOfItsOwn(t *testing.T) {
	var tests strings.Builder
	for path, source := range sources(t, "internal/service") {
		if strings.HasSuffix(path, "_test.go") {
			tests.WriteString(source)
		}
	}
	provider, used := cloudstack.Provider(), map[string]bool{}
	for _, match := range regexp.MustCompile(`(data\W+)?(cloudstack_\w+)`).FindAllStringSubmatch(tests.String(), -1) {
		if match[1] != "" {
			match[2] = "data." + match[2]
		}
		used[match[2]] = true
	}
	for name := range provider.ResourcesMap {
		assert.True(t, used[name], "no test of a family uses %s", name)
	}
	for name := range provider.DataSourcesMap {
		assert.True(t, used["data."+name], "no test of a family uses data.%s", name)
	}
}

// sources returns the Go files below a directory by their paths.
func sources(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".go") {
			files[path] = acctest.ReadFile(t, path)
		}
		return err
	}))
	return files
}
