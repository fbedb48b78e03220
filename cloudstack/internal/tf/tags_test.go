package tf_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type tags = map[string]string

// tagLab tries tags on disks, the cheapest thing that carries them.
type tagLab struct {
	*acctest.Workdir
	cloud      *acctest.Cloud
	t          *testing.T
	name, zone string
}

func newTagLab(t *testing.T, cloud *acctest.Cloud) *tagLab {
	t.Helper()
	return &tagLab{cloud.Workdir(""), cloud, t, acctest.Name(), cloud.Zone().ID()}
}

// configure writes the provider block's body, and a disk with the further arguments for each key.
func (l *tagLab) configure(provider string, disks map[string]string) *tagLab {
	config := fmt.Sprintf("provider \"cloudstack\" {\n%s\n}\n", provider)
	for key, arguments := range disks {
		config += fmt.Sprintf(`
resource "cloudstack_disk" %[1]q {
  name          = "%[2]s-%[1]s"
  zone          = %[3]q
  disk_offering = "Small"
  %[4]s
}
`, key, l.name, l.zone, arguments)
	}
	l.Write(config)
	return l
}

func (l *tagLab) id(disk string) string { return l.ID("cloudstack_disk." + disk) }

// onServer compares all the tags that the server holds for each disk.
func (l *tagLab) onServer(want map[string]tags) {
	l.t.Helper()
	got := map[string]tags{}
	for disk := range want {
		got[disk] = tags{}
		for _, row := range l.cloud.List("listTags", "tag",
			api.Params{"resourceid": l.id(disk), "listall": "true", "projectid": "-1"}) {
			got[disk][row.Text("key")] = row.Text("value")
		}
	}
	assert.Equal(l.t, want, got)
}

// meddle sets a tag as another system would, or deletes it for an empty value.
func (l *tagLab) meddle(disk, key, value string) {
	l.t.Helper()
	params := api.Params{"resourceids": l.id(disk), "resourcetype": "Volume", "tags[0].key": key}
	if _, err := l.cloud.Try("deleteTags", params); value == "" {
		assert.NoError(l.t, err)
		return
	}
	l.cloud.Do("createTags", params.With(api.Params{"tags[0].value": value}))
}

func defaults(entries string) string { return "default_tags {\n tags = { " + entries + " }\n}\n" }

func TestAccDefaultTags(t *testing.T) {
	l := newTagLab(t, acctest.New(t))
	disks := map[string]string{
		"bare": "", "empty": "tags = {}",
		"own": `tags = { ENV = "dev", "example.com/role" = "a&b=c ~é", skipped = null }`,
	}
	const role = "a&b=c ~é"
	l.configure(defaults(`env = "prod", team = "ml"`), disks).Apply()
	l.onServer(map[string]tags{
		"bare": {"env": "prod", "team": "ml"}, "empty": {"env": "prod", "team": "ml"}, "own": {
			"ENV": "dev", "team": "ml", "example.com/role": role,
		},
	})
	l.Check("cloudstack_disk.bare", acctest.Attributes{"tags.%": "0", "tags_all.%": "2", "tags_all.env": "prod"})
	l.Check("cloudstack_disk.own",
		acctest.Attributes{"tags.%": "2", "tags_all.%": "3", "tags_all.example.com/role": role})

	t.Log("a default is changed, one added and one removed; an override ends and one begins")
	disks["own"], disks["empty"] = `tags = { "example.com/role" = "b" }`, `tags = { env = "Prod2" }`
	l.configure(defaults(`env = "prod2", cost = "7"`), disks).Apply()
	l.onServer(map[string]tags{
		"bare": {"env": "prod2", "cost": "7"}, "empty": {"env": "Prod2", "cost": "7"}, "own": {
			"env": "prod2", "cost": "7", "example.com/role": "b",
		},
	})

	t.Log("the last defaults go; {} removes tags, and leaving them out does not")
	disks["own"], disks["empty"] = "", "tags = {}"
	l.configure("", disks).Apply()
	l.onServer(map[string]tags{"bare": {}, "empty": {}, "own": {"example.com/role": "b"}})
	l.Check("cloudstack_disk.empty", acctest.Attributes{"tags.%": "0", "tags_all.%": "0"})

	t.Log("defaults reach existing resources, and win over a tag that is no longer configured")
	l.configure(defaults(`"example.com/role" = "c"`), disks).Apply()
	l.onServer(map[string]tags{"bare": {"example.com/role": "c"}, "own": {"example.com/role": "c"}})
	l.Check("cloudstack_disk.own", acctest.Attributes{"tags.%": "0", "tags_all.%": "1"})
}

func TestAccTagDriftAndImport(t *testing.T) {
	tenant, project := acctest.New(t).Tenant()
	l := newTagLab(t, tenant)
	provider := fmt.Sprintf("project = %q\n", project.ID()) + defaults(`env = "prod"`) +
		"ignore_tags {\n keys = [\"Backup\"]\n key_prefixes = [\"billing:\"]\n}"
	const frozen = "\nlifecycle {\n ignore_changes = [tags]\n}"
	disks := map[string]string{
		"bare": "", "own": `tags = { a = "1", b = "2" }`, "frozen": `tags = { a = "1" }` + frozen,
	}
	disks["echo"] = `tags = { env = "prod" }`
	l.configure(provider, disks).Must("apply", "-auto-approve")

	l.meddle("own", "backup", "daily")
	l.meddle("own", "Billing:unit", "9")
	l.meddle("bare", "note", "kept")
	l.meddle("frozen", "a", "theirs")
	l.NoChanges()

	l.meddle("own", "a", "")
	l.meddle("own", "b", "wrong")
	l.meddle("own", "stray", "x")
	l.meddle("bare", "env", "wrong")
	l.meddle("frozen", "env", "")
	l.Apply()
	l.onServer(map[string]tags{
		"bare":   {"env": "prod", "note": "kept"},
		"own":    {"env": "prod", "a": "1", "b": "2", "backup": "daily", "Billing:unit": "9"},
		"frozen": {"env": "prod", "a": "theirs"},
	})
	l.Check("cloudstack_disk.own", acctest.Attributes{"tags.%": "2", "tags_all.%": "3"})

	// The generated configuration has no provider block, so there every tag is the resource's own.
	generated := l.CheckImport(map[string]string{
		"cloudstack_disk.bare": l.id("bare"), "cloudstack_disk.own": l.id("own"), "cloudstack_disk.echo": l.id("echo"),
	})
	assert.Contains(t, generated, "daily")
	assert.NotContains(t, generated, "tags_all")

	disks["own"] = "tags = {}"
	l.configure(provider, disks).Apply()
	l.onServer(map[string]tags{"own": {"env": "prod", "backup": "daily", "Billing:unit": "9"}})
}

func TestAccUnknownTags(t *testing.T) {
	l := newTagLab(t, acctest.New(t))
	later := func(value string) {
		l.WriteFile("later.tf", fmt.Sprintf("resource \"terraform_data\" \"later\" {\n input = { v = %q }\n}", value))
	}
	later("1")
	disks := map[string]string{
		"value": `tags = { a = terraform_data.later.output.v, b = "fixed" }`,
		"whole": "tags = terraform_data.later.output", "left": `tags = { d = "own" }`,
	}
	l.configure("", disks).Must("apply", "-auto-approve")
	l.onServer(map[string]tags{"value": {"a": "1", "b": "fixed"}, "whole": {"v": "1"}})

	later("2")
	disks["left"], disks["new"] = "", ""
	l.configure(defaults("d = terraform_data.later.output.v")+"ignore_tags {\n key_prefixes = "+
		"[\"x${terraform_data.later.output.v}\"]\n}", disks).Apply()
	l.onServer(map[string]tags{"value": {"a": "2", "b": "fixed", "d": "2"}, "whole": {"v": "2", "d": "2"},
		"left": {"d": "2"}, "new": {"d": "2"}})
}

func TestAccTagsInStateWithoutTagsAll(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	l := newTagLab(t, cloud)
	disks := map[string]string{"bare": "", "kept": `tags = { a = "1" }`, "cleared": `tags = { a = "1" }`}
	l.configure("", disks).Must("apply", "-auto-approve")
	l.WriteFile("terraform.tfstate", regexp.MustCompile(`"tags_all": ?\{[^}]*\},`).ReplaceAllString(l.StateText(), ""))
	l.Check("cloudstack_disk.kept", acctest.Attributes{"tags.a": "1"})
	assert.NotContains(t, l.State()["cloudstack_disk.kept"], "tags_all.%")
	l.NoChanges("-refresh=false")

	disks["cleared"] = "tags = {}"
	l.configure("", disks).Apply("-refresh=false")
	l.onServer(map[string]tags{"kept": {"a": "1"}, "cleared": {}})

	cloud.Sim.ResetRequests()
	l.configure(defaults(`env = "prod"`), disks).Apply("-refresh=false")
	l.onServer(map[string]tags{"bare": {"env": "prod"}, "kept": {"a": "1", "env": "prod"}})
	assert.Equal(t, []string{"createTags", "createTags", "createTags"}, cloud.Writes())
}

func TestAccTagFailures(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	l := newTagLab(t, cloud)
	l.configure("", map[string]string{"d": `tags = { a = "1", b = "1" }`}).Must("apply", "-auto-approve")

	t.Log("the create fails after the delete: the state has what is left, and the rest of the update")
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createTags"})
	l.configure("", map[string]string{"d": "tags = { a = \"2\", b = \"1\" }\nsize = 6"})
	assert.Contains(t, l.ApplyFails(), "createTags failed")
	l.Check("cloudstack_disk.d", acctest.Attributes{"tags.%": "1", "tags.b": "1", "tags_all.%": "1", "size": "6"})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "createTags"})
	l.Apply("-refresh=false")
	l.onServer(map[string]tags{"d": {"a": "2", "b": "1"}})

	t.Log("the delete fails: the change still shows")
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "deleteTags"})
	l.configure("", map[string]string{"d": `tags = { a = "3", c = "3" }`})
	assert.Contains(t, l.ApplyFails(), "deleteTags failed")
	l.Check("cloudstack_disk.d", acctest.Attributes{"tags.a": "2", "tags.b": "1", "tags.c": "", "tags_all.%": "2"})

	t.Log("the state is behind: what it would delete is gone, and what it would add is there")
	l.meddle("d", "a", "")
	l.meddle("d", "b", "")
	l.meddle("d", "C", "theirs")
	l.Must("apply", "-auto-approve", "-refresh=false")
	l.onServer(map[string]tags{"d": {"a": "3", "c": "3"}})
}

func TestAccBadTags(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	l := newTagLab(t, cloud)
	output := l.configure("", map[string]string{
		"empty": `tags = { a = "" }`, "long": `tags = { b = format("%0256d", 1) }`, "tab": `tags = { c = "a\tb" }`,
		"twins": `tags = { env = "a", ENV = "b" }`,
	}).Fails("validate")
	for _, problem := range []string{
		`tags entry "a" is empty`, `entry "b" has 256 characters`, `entry "c" holds a tab`, `has both "ENV" and "env"`,
	} {
		assert.Contains(t, output, problem)
	}
	const ignore = "ignore_tags {\n key_prefixes = [\"k8s\"]\n}\n"
	assert.Contains(t, l.configure(ignore, map[string]string{"d": `tags = { K8s-a = "1" }`}).ApplyFails(),
		`tags has the key "K8s-a"`)
	assert.Contains(t, l.configure(ignore+defaults(`k8s-b = "1"`), map[string]string{"d": ""}).ApplyFails(),
		`default_tags has the key "k8s-b"`)
	assert.Empty(t, cloud.Writes())
}
