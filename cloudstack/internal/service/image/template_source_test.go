package image_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccAnotherTenantsTemplateIsNotPicked(t *testing.T) {
	cloud, name := needSimulatorHypervisor(t, acctest.New(t)), acctest.Name()
	domain := cloud.Domain()
	tenant, account := cloud.Account(domain, acctest.PlainUser)
	stranger, _ := cloud.Account(domain, acctest.PlainUser)
	project := cloud.Make("createProject", "project",
		api.Params{"name": acctest.Name(), "account": account.Text("name"), "domainid": domain.ID()})
	register := func(owner *acctest.Cloud, suffix string, params api.Params) string {
		return owner.RegisterTemplate(params.With(api.Params{"name": name + suffix})).ID()
	}
	public := api.Params{"ispublic": "true"}
	featured := register(cloud, "-os-1", public.With(api.Params{"isfeatured": "true"}))
	register(stranger, "-os-1", public)
	community := register(stranger, "-os-2", public)
	given := register(stranger, "-given", nil)
	stranger.Do("updateTemplatePermissions", api.Params{"id": given, "op": "add", "accounts": account.Text("name")})
	ownPublic, ownPrivate := register(tenant, "-public", public), register(tenant, "-private", nil)
	projects := register(tenant, "-private", api.Params{"projectid": project.ID()})

	t.Log("a name in a resource")
	inProject := api.Params{"projectid": project.ID()}
	for _, c := range []struct {
		suffix string
		scope  api.Params
		want   string
	}{
		{"-os-1", nil, featured}, {"-os-1", inProject, featured}, {"-os-2", nil, ""}, {"-os-2", inProject, ""},
		{"-given", nil, given}, {"-given", inProject, ""}, {"-public", inProject, ownPublic},
		{"-private", nil, ownPrivate}, {"-private", inProject, projects},
	} {
		id, err := lookup.ID(t.Context(), tenant.Client, kinds.Template, name+c.suffix, c.scope)
		if assert.Equal(t, c.want, id, "%s in %v: %v", c.suffix, c.scope, err); c.want == "" {
			require.ErrorContains(t, err, "For a community template, use its ID")
		}
	}

	t.Log("the data source")
	named := func(suffix string) string { return fmt.Sprintf("name = %q\n", name+suffix) }
	newest := fmt.Sprintf("most_recent = true\nfilter {\nname = \"name\"\nvalue = \"^%s-os-\"\n}\n", name)
	ofProject := fmt.Sprintf("project = %q\n", project.ID())
	searches := [][2]string{
		{newest, featured}, {newest + ofProject, featured}, {named("-os-1"), featured}, {named("-given"), given},
		{named("-os-2") + `template_filter = "community"`, community}, {fmt.Sprintf("id = %q", community), community},
		{named("-public") + ofProject, ownPublic}, {named("-private") + ofProject, projects},
	}
	const source = "data \"cloudstack_template\" \"t%d\" {\n%s\n}\n"
	config := ""
	for i, search := range searches {
		config += fmt.Sprintf(source, i, search[0])
	}
	w := tenant.Workdir(config)
	w.Must("apply", "-auto-approve")
	for i, search := range searches {
		assert.Equal(t, search[1], w.ID(fmt.Sprintf("data.cloudstack_template.t%d", i)), search[0])
	}
	assert.Contains(t, w.Write(source, 0, named("-os-2")).Fails("plan"), "Community templates are searched only if")
	w.Write("")
}
