package autoscale

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// owned is the part of a row that names its owner.
type owned struct {
	Account   string `json:"account"`
	DomainID  string `json:"domainid"`
	ProjectID string `json:"projectid"`
}

func (o owned) owner() tf.Owner {
	if o.ProjectID != "" {
		return tf.Owner{ProjectID: o.ProjectID}
	}
	return tf.Owner{Account: o.Account, DomainID: o.DomainID}
}

func (o owned) flatten() tf.Values {
	return tf.Values{"account_name": o.owner().Account, "domain_id": o.DomainID, "project_id": o.ProjectID}
}

// storedOwner returns the owner that the state names.
func storedOwner(state tf.Config) tf.Owner {
	return owned{state.String("account_name"), state.String("domain_id"), state.String("project_id")}.owner()
}

// ownerAttributes describe the owner of an object that inherits it, or of one that a data source has found.
func ownerAttributes() tf.Schema {
	return tf.Schema{
		"account_name": tf.ComputedText("Name of the account that owns it. It is empty in a project."),
		"domain_id":    tf.ComputedText("ID of the owner's domain."),
		"project_id":   tf.ComputedText("ID of the project that owns it, if any."),
	}
}

// ownerArguments choose the owner. The official provider demands an account and a domain even beside a project, so
// those two are then accepted and left unused.
func ownerArguments() tf.Schema {
	unused := func(d *schema.ResourceData) bool {
		return d.Id() != "" && (tf.ConfigOf(d).Given("project_id") || !tf.ConfigOf(d).Given("account_name"))
	}
	return tf.Schema{
		"account_name": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.Text(tf.MaxText),
			DiffSuppressFunc: func(key, old, planned string, d *schema.ResourceData) bool {
				return unused(d) || tf.IgnoreCase(key, old, planned, d)
			},
			Description: "Name of the account that owns the object. It needs `domain_id`, and has no effect beside " +
				"`project_id`. If you leave it out, your own account is used.",
		},
		"domain_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_domain"),
			DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool { return unused(d) },
			Description:      "ID of the domain in which `account_name` is found.",
		},
		"project_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_project"),
			Description: "ID of the project that owns the object. If you set neither this nor `account_name`, the " +
				"provider's `project` is used.",
		},
	}
}

func ownerNeeds() []tf.Need {
	return []tf.Need{
		{Path: "project_id", Kind: kinds.Project},
		{Path: "domain_id", Kind: kinds.Domain},
		{Path: "account_name", Kind: kinds.Account, Check: checkAccount},
	}
}

func checkAccount(ctx context.Context, m *tf.Meta, config tf.Config, name string, scope api.Params) error {
	if config.Given("project_id") {
		return nil
	}
	return tf.CheckAccount(ctx, m, config, name, scope)
}

// planOwner refuses account_name without domain_id, and a domain_id alone that the server would ignore.
func planOwner(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	switch domainID := config.String("domain_id"); {
	case config.Given("project_id"):
	case config.Given("account_name") && !config.Given("domain_id"):
		return errors.New("account_name is found only within a domain. Set domain_id")
	case d.Id() == "" && domainID != "" && !config.Given("account_name") && m.Project == "" && m.Client.Configured():
		if own, _ := lookup.Caller(ctx, m.Client); own != nil && own.Domainid != domainID {
			return errors.New("domain_id names another domain, but without account_name the object would belong to " +
				"your own account. Set account_name too, or remove domain_id")
		}
	}
	return nil
}

var errOwnerUnknown = errors.New("the owner is not known until the apply")

// chosenOwner returns the owner that [ownerArguments] name.
func chosenOwner(ctx context.Context, m *tf.Meta, config tf.Config) (tf.Owner, error) {
	switch {
	case config.Given("project_id") || !config.Given("account_name"):
		return m.Owner(ctx, tf.PlannedChange{Config: config})
	case !config.Known("account_name") || !config.Known("domain_id"):
		return tf.Owner{}, errOwnerUnknown
	}
	return tf.Owner{Account: config.String("account_name"), DomainID: config.String("domain_id")}, nil
}

// rootAdmin is the account type of a root admin.
const rootAdmin = 1
