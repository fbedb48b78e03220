package tf

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
)

// plannedObjects is what the plan has shown so far. The CLI plans a resource after all that it refers to.
type plannedObjects struct {
	mu sync.Mutex
	// coming holds the objects that the plan creates or renames, each with the reason why it will fail, if one is
	// known.
	coming map[objectName]error
	// unplanned holds the IDs of the objects that were refreshed and not yet planned. The CLI plans a tainted resource
	// as a plain creation, so the creation of such a name is the only sign that it is a replacement.
	unplanned map[objectName]map[string]bool
}

// renames maps the ID of each object that the plan renames in place to its new names. It is a global, because the SDK
// gives a DiffSuppressFunc no provider.
var renames sync.Map

// willBeNamed reports whether the plan gives the object with this ID that name.
func willBeNamed(id, name string) bool {
	entry, _ := renames.Load(id)
	names, _ := entry.([]objectName)
	return slices.ContainsFunc(names, func(planned objectName) bool { return lookup.Ref{Name: planned.name}.Is(name) })
}

type objectName struct{ command, name string }

func nameOf(kind api.Kind, name string) objectName {
	return objectName{kind.Command, strings.ToLower(strings.TrimSpace(name))}
}

// names returns the names that the arguments give the resource's object. It is one empty name if they give none.
func (r Resource) names(get func(argument string) string) []objectName {
	arguments := r.NamedBy
	if arguments == nil {
		arguments = []string{"name"}
	}
	var names []objectName
	for _, argument := range arguments {
		if r.Schema[argument] != nil && get(argument) != "" {
			names = append(names, nameOf(r.Kind, get(argument)))
		}
	}
	if names == nil {
		return []objectName{nameOf(r.Kind, "")}
	}
	return names
}

func (p *plannedObjects) noteRefreshed(r Resource, d *schema.ResourceData) {
	name := r.names(func(argument string) string { return Get[string](d, argument) })[0]
	if name.name == "" {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.unplanned == nil {
		p.unplanned = map[objectName]map[string]bool{}
	}
	p.unplanned[name] = Merge(p.unplanned[name], map[string]bool{d.Id(): true})
}

func (p *plannedObjects) hasUnplanned(r Resource, config Config) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.unplanned[r.names(config.String)[0]]) > 0
}

func (p *plannedObjects) notePlanned(r Resource, d *schema.ResourceDiff, failure error) {
	names, old := r.names(ConfigOf(d).String), r.names(StateOf(d).String)
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.unplanned[old[0]], d.Id())
	if p.coming == nil {
		p.coming = map[objectName]error{}
	}
	for _, name := range names {
		switch {
		case d.Id() == "" && p.coming[name] == nil:
			p.coming[name] = failure
		case d.Id() != "" && !slices.Contains(old, name):
			p.coming[name] = nil
			renames.Store(d.Id(), names)
		}
	}
}

// has reports whether the plan brings about an object of that name, which may be the end of a PARENT/NAME or a path.
func (p *plannedObjects) has(kind api.Kind, name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, whole := p.coming[nameOf(kind, name)]
	_, last := p.coming[nameOf(kind, name[strings.LastIndex(name, "/")+1:])]
	return whole || last
}

// doomed returns why the new object of that name cannot be created. For "", which stands for an ID that is not known
// yet, it returns the reason of any new object of the kind.
func (p *plannedObjects) doomed(kind api.Kind, name string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if name != "" {
		return p.coming[nameOf(kind, name)]
	}
	for other := range maps.Keys(p.coming) {
		if failure := p.coming[other]; failure != nil && other.command == kind.Command {
			return failure
		}
	}
	return nil
}
