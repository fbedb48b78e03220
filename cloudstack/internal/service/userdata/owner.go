package userdata

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func ownerSchema() tf.Schema {
	return tf.Schema{
		"account": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.Text(tf.MaxText), DiffSuppressFunc: tf.IgnoreCase,
			Description: "Name of the account that owns the user data. It needs `domain_id`. " +
				"If you leave it out, your own account is used.",
		},
		"domain_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_domain"),
			DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool {
				return d.Id() != "" && !tf.ConfigOf(d).Given("account")
			},
			Description: "ID of the domain in which `account` is found.",
		},
		"project_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_project"),
			Description: "ID of the project that owns the user data. If you set neither this nor `account`, " +
				"the provider's `project` is used.",
		},
	}
}

var ownerNeeds = []tf.Need{
	{Path: "project_id", Kind: kinds.Project}, {Path: "account", Kind: kinds.Account, Check: tf.CheckAccount},
	{Path: "domain_id", Kind: kinds.Domain},
}

// planOwner refuses account without domain_id, and a domain_id alone that the server would ignore.
func planOwner(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	if config.String("account") != "" && !config.Given("domain_id") {
		return errors.New("account is found only within a domain. Set domain_id")
	}
	domainID := config.String("domain_id")
	if d.Id() != "" || domainID == "" || config.Given("account") || config.Given("project_id") ||
		m.Project != "" || !m.Client.Configured() {
		return nil
	}
	own, err := lookup.Caller(ctx, m.Client)
	if own != nil && !strings.EqualFold(own.Domainid, domainID) {
		return errors.New("domain_id names another domain, but without account the user data would belong to your " +
			"own account. Set account too, or remove domain_id")
	}
	return err
}

// fillProject corrects a row from a server before 4.20, which gives the project's internal account in place of the
// project. knownID is the ID of the project in which the user data was last seen, if any.
func fillProject(ctx context.Context, c *api.Client, u *cloudstack.UserData, knownID string) error {
	if u.Projectid != "" || !strings.HasPrefix(u.Account, "PrjAcct-") {
		return nil
	}
	if knownID != "" {
		u.Projectid, u.Account = knownID, ""
		return nil
	}
	projects, err := api.ListerOf[cloudstack.Project](kinds.Project).ListOnce(ctx, c, nil)
	if err != nil {
		return fmt.Errorf("looking for the project of the user data %q: %w", u.Name, err)
	}
	for _, project := range projects {
		if project.Projectaccountname == u.Account && project.Domainid == u.Domainid {
			u.Projectid, u.Project, u.Account = project.Id, project.Name, ""
			break
		}
	}
	return nil
}
