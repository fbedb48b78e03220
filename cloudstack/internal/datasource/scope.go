package datasource

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The scopes of a list of owned objects. Neither of the first two covers all that a domain admin may see.
var (
	withProjects    = api.EveryOwner()
	outsideProjects = api.Params{"listall": "true"}
	ownAccount      = api.Params{}
)

// projectArgument is the argument that every data source of an owned kind has.
func projectArgument(singular, alsoResult bool) *schema.Schema {
	description := "Name or ID of the project to search. Defaults to the provider's `project`. Without either, " +
		"the search covers everything that you may see outside projects."
	if singular {
		description += " If several objects match equally well there, your own account's are preferred. " +
			"An `id` is found in any project that you may see."
	}
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, Computed: alsoResult, ValidateDiagFunc: tf.Text(tf.MaxText),
		Description: description,
	}
}

// ownerScopes returns the places to search, in order. The search ends at the first place that has a match.
func ownerScopes(ctx context.Context, kind api.Kind, config tf.Config, m *tf.Meta) ([]api.Params, error) {
	byID := config.Given("id") && !config.Given("project")
	switch {
	case !kind.Owned, byID && kind.IDNeedsNoScope:
		return []api.Params{nil}, nil
	case byID:
		return []api.Params{withProjects, outsideProjects}, nil
	}
	project := cmp.Or(config.String("project"), m.Project)
	if project == "" {
		return []api.Params{outsideProjects}, nil
	}
	id, err := lookup.ID(ctx, m.Client, kinds.Project, project, nil)
	return []api.Params{tf.Owner{ProjectID: id}.Scope()}, err
}

// in returns the same search in another place.
func (s *search[T]) in(owner api.Params) *search[T] {
	other := *s
	other.owner, other.sawAll = owner, false
	return &other
}

// preferOwn narrows equally good matches to those that the caller's account can use, and then to those that it owns.
func (s *search[T]) preferOwn(ctx context.Context, found []candidate[T]) ([]candidate[T], error) {
	if len(found) < 2 || !s.source.Kind.Owned || s.owner["projectid"] != "" {
		return found, nil
	}
	exact := found[0].exact == len(s.conditions) && len(s.conditions) > 0
	usable, err := s.in(ownAccount).list(ctx, s.narrowing(exact))
	if err != nil {
		return nil, err
	}
	ids := make(map[string]bool, len(usable))
	for _, c := range usable {
		ids[c.id] = true
	}
	// Among loose matches, a public object is as good as an own one: most_recent must find the newest template.
	if found = prefer(found, func(c candidate[T]) bool { return ids[c.id] }); len(found) < 2 || !exact {
		return found, nil
	}
	// Without listall, this list holds the users of the caller's own account.
	users, err := api.ListerOf[owner](kinds.User.With(api.Params{"listall": ""})).ListOnce(ctx, s.client, nil)
	if err != nil && !api.Refused(err, api.CodeForbidden) {
		return nil, err
	}
	return prefer(found, func(c candidate[T]) bool {
		return len(users) > 0 && *users[0] == owner{s.text(c, "account"), s.text(c, "domainid")}
	}), nil
}

type owner struct {
	Account  string `json:"account"`
	DomainID string `json:"domainid"`
}

// prefer returns the wanted items, or all of them if none is wanted.
func prefer[T any](items []T, wanted func(T) bool) []T {
	if !slices.ContainsFunc(items, wanted) {
		return items
	}
	return slices.DeleteFunc(items, func(item T) bool { return !wanted(item) })
}

// projectHint names the projects that hold what a search did not find. It is "" if there are none, or if that cannot
// be found out.
func (s *search[T]) projectHint(ctx context.Context) string {
	if !s.source.Kind.Owned || tf.ConfigOf(s.d).Given("id") && !tf.ConfigOf(s.d).Given("project") {
		return ""
	}
	rows, _ := s.in(withProjects).list(ctx, s.narrowing(false))
	var projects []string
	for _, c := range s.matching(rows) {
		if name := s.text(c, "project"); name != "" {
			projects = append(projects, fmt.Sprintf("%q", name))
		}
	}
	slices.Sort(projects)
	switch projects = slices.Compact(projects); len(projects) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("The project %s has a match. To search there, set project = %[1]s", projects[0])
	}
	return fmt.Sprintf("The projects %s have a match. To search one of them, set project", tf.Enumerate(projects))
}
