package tf

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/go-cty/cty"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
)

// Owner is the project or the account that holds an object. The zero value is the caller's own account.
type Owner struct{ ProjectID, Account, DomainID string }

// Params returns the parameters that create an object for the owner, or search its objects by name.
func (o Owner) Params() api.Params {
	if o.ProjectID != "" || o.Account == "" {
		return InProject(o.ProjectID)
	}
	return api.WithoutEmpty(api.Params{"account": o.Account, "domainid": o.DomainID})
}

// Scope returns the parameters that list all of the owner's objects.
func (o Owner) Scope() api.Params {
	if o.ProjectID != "" || o.Account == "" {
		return o.Params().With(api.Params{"listall": "true"})
	}
	return o.Params()
}

// Ownership says what an object that a resource needs has to do with the resource's owner.
type Ownership int

const (
	// Unrelated says nothing about the owner.
	Unrelated Ownership = iota
	// SameOwner marks a parent whose owner is always the resource's owner too.
	SameOwner
	// SameProject marks a parent that passes its project on. Outside a project, it may be shared with any owner.
	SameProject
)

// errOwnerUnknown is the answer during a plan, while an argument that decides the owner has no value yet.
var errOwnerUnknown = errors.New("the owner is not known until the apply")

// errOwnerConflict is wrapped by the errors of arguments that name different owners.
var errOwnerConflict = errors.New("the owner is given twice")

// Owner returns the owner of the resource that is being planned or created. That is the owner of its parent, which
// [Need.Ownership] marks, or else the project or account that its arguments name, or else the provider's project. It
// refuses arguments that contradict each other, since the server would ignore one of them.
func (m *Meta) Owner(ctx context.Context, d interface{ GetRawConfig() cty.Value }) (Owner, error) {
	config := ConfigOf(d)
	written, key, err := m.writtenOwner(ctx, config)
	if err != nil {
		return Owner{}, err
	}
	for _, need := range resourceOf(ctx).Needs {
		if need.Ownership == Unrelated {
			continue
		}
		for _, value := range need.values(config) {
			if !value.Known("") {
				if key != "" {
					return written, nil
				}
				return Owner{}, errOwnerUnknown
			}
			parent, err := m.object(ctx, need.Kind, value.String(""))
			if err != nil {
				return Owner{}, fmt.Errorf("%s: %w", need.Path, err)
			}
			if parent.ProjectID != "" || need.Ownership == SameOwner {
				return inherit(parent, need.Path, written, key)
			}
		}
	}
	if key == "" && m.Project != "" {
		written.ProjectID, err = lookup.ID(ctx, m.Client, kinds.Project, m.Project, nil)
	}
	return written, err
}

// writtenOwner returns the owner that the arguments name, and the argument that names it; "" if none does.
func (m *Meta) writtenOwner(ctx context.Context, config Config) (owner Owner, key string, err error) {
	for _, argument := range []string{"project", "project_id", "account"} {
		switch {
		case !config.Known(argument):
			return Owner{}, "", errOwnerUnknown
		case !config.Given(argument):
		case key != "":
			return Owner{}, "", fmt.Errorf("%w, by %s and by %s. Remove one of them", errOwnerConflict, key, argument)
		default:
			key = argument
		}
	}
	switch {
	case key == "account" && !config.Known("domain_id"):
		err = errOwnerUnknown
	case key == "account":
		owner = Owner{Account: config.String("account"), DomainID: config.String("domain_id")}
	case key != "":
		owner.ProjectID, err = lookup.ID(ctx, m.Client, kinds.Project, config.String(key), nil)
	}
	return owner, key, err
}

func inherit(parent *ownedObject, parentKey string, written Owner, key string) (Owner, error) {
	owner, holder := Owner{ProjectID: parent.ProjectID}, fmt.Sprintf("the project %q", parent.Project)
	if parent.ProjectID == "" {
		owner = Owner{Account: parent.Account, DomainID: parent.DomainID}
		holder = fmt.Sprintf("the account %q, outside any project", parent.Account)
	}
	sameAccount := written.Account == "" ||
		lookup.Ref{Name: owner.Account}.Is(written.Account) &&
			cmp.Or(written.DomainID, owner.DomainID) == owner.DomainID
	if key == "" || written.ProjectID == owner.ProjectID && sameAccount {
		return owner, nil
	}
	return Owner{}, fmt.Errorf("%w: %s names one owner, but %s names an object of %s. Remove %s, which is inherited",
		errOwnerConflict, key, parentKey, holder, key)
}
