package tf

import (
	"context"
	"encoding/json"
	"strings"
	"sync"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// ownedObject is what the checks read about an object that an argument names by its ID.
type ownedObject struct {
	ProjectID string `json:"projectid"`
	Project   string `json:"project"`
	Account   string `json:"account"`
	DomainID  string `json:"domainid"`
}

// namedObjects keeps the objects that were found by ID, so that a fleet on one network reads that network once.
type namedObjects struct{ entries sync.Map }

type namedObject struct {
	mu     sync.Mutex
	object *ownedObject
}

// object returns the object with this ID, if it can still be used.
func (m *Meta) object(ctx context.Context, kind api.Kind, id string) (*ownedObject, error) {
	stored, _ := Shared[namedObjects](m).entries.LoadOrStore(nameOf(kind, id), &namedObject{})
	entry, _ := stored.(*namedObject)
	entry.mu.Lock()
	defer entry.mu.Unlock()
	var err error
	if entry.object == nil {
		entry.object, err = api.ListerOf[ownedObject](kind.With(kind.Names.Params)).Get(ctx, m.Client, id)
	}
	return entry.object, err
}

// noteMade keeps the owner of a new object, so that what is built on the object need not ask for it.
func (m *Meta) noteMade(kind api.Kind, id string, row json.RawMessage) {
	var object ownedObject
	// The reply for a project's object can name the project's own account, and leave out the project.
	if json.Unmarshal(row, &object) == nil && (object.ProjectID != "" && object.Project != "" ||
		object.Account != "" && object.DomainID != "" && !strings.HasPrefix(object.Account, "PrjAcct-")) {
		Shared[namedObjects](m).entries.Store(nameOf(kind, id), &namedObject{object: &object})
	}
}
