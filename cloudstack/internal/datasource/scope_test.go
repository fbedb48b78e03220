package datasource

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type ownedRow struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Account  string `json:"account"`
	DomainID string `json:"domainid"`
	Project  string `json:"project"`
}

func ownedSource(kind api.Kind) Source[ownedRow] {
	return Source[ownedRow]{
		Kind: api.ListerOf[ownedRow](kind), Keys: map[string]string{"name": "name"},
		Attributes: tf.Schema{"name": {Type: schema.TypeString}, "project": {Type: schema.TypeString}},
		Flatten: func(row *ownedRow) tf.Values {
			return tf.Values{"id": row.ID, "name": row.Name, "project": row.Project}
		},
	}
}

func (s searcher) create(command, key string, params api.Params) *ownedRow {
	s.t.Helper()
	row, err := api.Call[ownedRow](s.t.Context(), s.client, api.Command(command, params), key)
	require.NoError(s.t, err)
	return row
}

func TestOwnedKindsShareOneScope(t *testing.T) {
	s := simulatedSearcher(t, 0)
	tenant := s.create("createAccount", "account", api.Params{
		"username": "tenant", "password": "secret", "email": "t@example.com", "firstname": "T", "lastname": "T",
		"accounttype": "0",
	})
	project := s.create("createProject", "project", api.Params{"name": "team"})
	group := func(name string, owner api.Params) string {
		params := owner.With(api.Params{"name": name, "type": "host affinity"})
		return s.create("createAffinityGroup", "affinitygroup", params).ID
	}
	tenants, teams := api.Params{"account": "tenant", "domainid": tenant.DomainID}, tf.InProject(project.ID)
	own, _, inProject := group("web", nil), group("web", tenants), group("web", teams)
	foreign, _, onlyInProject := group("db", tenants), group("db-2", tenants), group("gpu", teams)

	source := ownedSource(kinds.AffinityGroup).Singular("")
	for name, test := range map[string]struct {
		provider string
		query    query
		want     string
	}{
		"the caller's own wins":                {"", query{"name": "web"}, own},
		"also over a newer one":                {"", where("name", "^w").and("most_recent", true), own},
		"another account's is seen":            {"", query{"name": "db"}, foreign},
		"the provider's project":               {"team", query{"name": "web"}, inProject},
		"the written project":                  {"nowhere", query{"name": "web", "project": "team"}, inProject},
		"an ID in a project":                   {"", query{"id": onlyInProject}, onlyInProject},
		"an ID outside the provider's project": {"team", query{"id": foreign}, foreign},
	} {
		s.project = test.provider
		if d, err := s.read(source, test.query); assert.NoError(t, err, name) {
			assert.Equal(t, test.want, d.Id(), name)
		}
	}

	s.project = ""
	d, err := s.read(source, query{"name": "gpu", "project": project.ID})
	require.NoError(t, err)
	assert.Equal(t, project.ID, d.Get("project"), "the written form is kept")

	_, err = s.read(source, query{"name": "gpu"})
	require.EqualError(t, err, `the search found no affinity group with name = "gpu". `+
		`The project "team" has a match. To search there, set project = "team"`)
	_, err = s.read(source, where("name", "^d"))
	require.ErrorContains(t, err, `"db" of tenant (`+foreign)

	d, err = s.read(ownedSource(kinds.AffinityGroup).Plural("groups", ""), query{})
	require.NoError(t, err)
	assert.Len(t, d.Get("ids"), 4, "all outside projects")
}

func TestSeveralListsAreSearchedAsOne(t *testing.T) {
	s := simulatedSearcher(t, 0)
	first, second := s.addProfile("20f1", "one", "1"), s.addProfile("5678", "two", "1")
	s.addProfile("89ab", "three", "1")
	source := profileSource()
	source.IfMissing = "Try another card"
	source.Lists = func(*schema.ResourceData) []api.Params {
		return []api.Params{{"gpucardid": first.CardID}, {"gpucardid": second.CardID}, {"gpucardid": first.CardID}}
	}
	d, err := s.read(source.Plural("rows", ""), query{"video_ram": 1})
	require.NoError(t, err)
	assert.Equal(t, []string{first.ID, second.ID}, tf.Strings(d, "ids"))
	_, err = s.read(source.Singular(""), query{"name": "three"})
	require.ErrorContains(t, err, "). Try another card")

	source.KeepFrom = func(list api.Params, _ *profileRow) bool { return list["gpucardid"] == second.CardID }
	d, err = s.read(source.Singular(""), query{"video_ram": 1})
	require.NoError(t, err)
	assert.Equal(t, second.ID, d.Id())
}
