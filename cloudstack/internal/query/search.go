package query

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A search is one run of a list block. Rows are ruled out as early as they can be, because reading an object may cost
// requests. What a row cannot decide is tested on the state.
type search struct {
	m        *tf.Meta
	resource tf.Resource

	name, projectID, zoneID string
	tags                    map[string]string
	parents                 []parent
	filters                 []*filter
	// rowsFiltered is set once the filters have seen a row.
	rowsFiltered bool
}

// A parent is an object to which the listed ones must belong.
type parent struct {
	tf.Need
	// field is where a row has the parent's ID.
	field, id string
}

func newSearch(ctx context.Context, m *tf.Meta, built *schema.Resource, config tf.Config) (s *search, err error) {
	s = &search{m: m, resource: tf.Describe(built), name: config.String("name"), tags: config.StringMap("tags")}
	if project := cmp.Or(config.String("project"), m.Project); project != "" && Arguments(built)["project"] != nil {
		if s.projectID, err = lookup.ID(ctx, m.Client, kinds.Project, project, nil); err != nil {
			return nil, fmt.Errorf("project: %w", err)
		}
	}
	if config.Given("zone") {
		if s.zoneID, err = lookup.ID(ctx, m.Client, kinds.Zone, config.String("zone"), nil); err != nil {
			return nil, fmt.Errorf("zone: %w", err)
		}
	}
	for _, need := range parentsOf(s.resource) {
		if config.Given(need.Path) {
			field := cmp.Or(s.resource.List.RowFields[need.Path], datasource.NormalName(need.Path))
			s.parents = append(s.parents, parent{need, field, config.String(need.Path)})
		}
	}
	for _, block := range config.Items("filter") {
		f := &filter{name: block.String("name")}
		f.path, _ = findAttribute(built.SchemaMap(), f.name)
		if f.pattern, err = regexp.Compile(block.String("value")); err != nil {
			return nil, fmt.Errorf("filter %q: %w", f.name, err)
		}
		s.filters = append(s.filters, f)
	}
	return s, nil
}

// A candidate is an object that has yet to be read.
type candidate struct {
	tf.Found
	// row, of this kind, is where the object was found.
	kind api.Kind
	row  tf.Row
}

// candidates yields each object once. It asks for a page only when the one before is used up.
func (s *search) candidates(ctx context.Context) iter.Seq2[candidate, error] {
	return func(yield func(candidate, error) bool) {
		seenRows, seenObjects := map[string]bool{}, map[string]bool{}
		for i, kind := range kindsOf(s.resource) {
			for row, err := range s.rows(ctx, kind) {
				if i > 0 && (api.Refused(err, api.CodeInvalid) || api.Refused(err, api.CodeForbidden)) {
					break
				}
				var found []tf.Found
				if id := row.Text("id"); err == nil && !seenRows[id] && s.acceptsRow(kind, row) {
					seenRows[id] = id != ""
					found, err = s.objectsOf(ctx, kind, row)
				}
				if err != nil {
					yield(candidate{}, err)
					return
				}
				for _, object := range found {
					if seenObjects[object.ID] || s.name != "" && !(lookup.Ref{Name: object.Name}).Is(s.name) {
						continue
					}
					seenObjects[object.ID] = true
					if !yield(candidate{object, kind, row}, nil) {
						return
					}
				}
			}
		}
	}
}

func (s *search) rows(ctx context.Context, kind api.Kind) iter.Seq2[tf.Row, error] {
	scopes, narrowing := []api.Params{nil}, api.Params{}
	switch {
	case kind.Owned && s.projectID != "":
		scopes = []api.Params{tf.Owner{ProjectID: s.projectID}.Scope()}
	case kind.Owned:
		// Neither of these alone covers all that a user or a domain admin may see.
		scopes = []api.Params{tf.Owner{ProjectID: "-1"}.Scope(), tf.Owner{}.Scope()}
	}
	// Many parameters go into an SQL LIKE, where a backslash is an escape.
	if s.name != "" && kind.Names.Param != "" && s.resource.List.Objects == nil && !strings.Contains(s.name, `\`) {
		narrowing[kind.Names.Param] = strings.TrimSpace(s.name)
	}
	return func(yield func(tf.Row, error) bool) {
		for _, scope := range scopes {
			for row, err := range api.ListerOf[tf.Row](kind).Each(ctx, s.m.Client, scope.With(narrowing)) {
				if err != nil {
					yield(nil, err)
					return
				}
				if !yield(*row, nil) {
					return
				}
			}
		}
	}
}

func (s *search) objectsOf(ctx context.Context, kind api.Kind, row tf.Row) ([]tf.Found, error) {
	listing := s.resource.List
	switch kept, err := row.Passes(ctx, s.m, listing.Keep); {
	case !kept:
		return nil, err
	case listing.Objects != nil:
		return listing.Objects(ctx, s.m, row)
	}
	return []tf.Found{row.Found(kind)}, nil
}

// contradicts reports whether a row is known not to be, or not to belong to, the object with the wanted ID.
func contradicts(kind api.Kind, row tf.Row, of api.Kind, field, wanted string) bool {
	if kind.Command == of.Command {
		field = "id"
	}
	return wanted != "" && row.Text(field) != "" && !holdsID(row, field, wanted)
}

// holdsID reports whether a field has the ID. The row of an offering has several zones, joined by commas.
func holdsID(row tf.Row, field, id string) bool {
	return slices.Contains(tf.SplitList(row.Text(field)), id)
}

func (s *search) acceptsRow(kind api.Kind, row tf.Row) bool {
	if contradicts(kind, row, kinds.Project, "projectid", s.projectID) ||
		contradicts(kind, row, kinds.Zone, "zoneid", s.zoneID) {
		return false
	}
	for _, p := range s.parents {
		// A parent of the object's own kind, such as a parent domain, is not the row itself.
		if p.Kind.Command != s.resource.Kind.Command && contradicts(kind, row, p.Kind, p.field, p.id) {
			return false
		}
	}
	accepted := true
	for _, f := range s.filters {
		accepted = f.acceptsRow(row) && accepted
	}
	s.rowsFiltered = true
	return accepted && (row["tags"] == nil || s.hasTags(tagsOf(row)))
}

func tagsOf(row tf.Row) map[string]string {
	tags := map[string]string{}
	for _, tag := range row.Rows("tags") {
		tags[tag.Text("key")] = tag.Text("value")
	}
	return tags
}

func (s *search) hasTags(tags map[string]string) bool {
	for key, value := range s.tags {
		if tags[key] != value {
			return false
		}
	}
	return true
}

func (s *search) acceptsState(c candidate, value cty.Value) bool {
	state := tf.NewConfig(value)
	differs := func(attribute, wanted string) bool {
		return wanted != "" && s.resource.Schema[attribute] != nil && state.String(attribute) != wanted
	}
	// The row knows better: a template's state names only one of its zones, that of a route through a gateway names no
	// VPC, and no state has the tags that are ignored.
	inZone, tagged := holdsID(c.row, "zoneid", s.zoneID), c.row["tags"] != nil
	isOther := func(p parent) bool { return !holdsID(c.row, p.field, p.id) && differs(p.Path, p.id) }
	switch keep := s.resource.List.KeepState; {
	case keep != nil && !keep(state), differs("project_id", s.projectID), !inZone && differs("zone_id", s.zoneID),
		!tagged && !s.hasTags(state.StringMap("tags_all")), slices.ContainsFunc(s.parents, isOther):
		return false
	}
	return !slices.ContainsFunc(s.filters, func(f *filter) bool { return !f.acceptsState(value) })
}

// unknownFields returns the names in filters that are no attributes, and that no row has had.
func (s *search) unknownFields() (names []string) {
	for _, f := range s.filters {
		if s.rowsFiltered && f.path == nil && !f.fieldSeen {
			names = append(names, f.name)
		}
	}
	return names
}
