package tenancy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Project is the cloudstack_project resource.
func Project() *schema.Resource {
	return tf.Resource{
		Description: "A project holds resources and limits that several accounts share. Its owner is its first " +
			"Admin. If you name no owner, your own account is the owner. When you change the owner, the new one " +
			"becomes an Admin and the old one becomes a Regular member.\n\n" +
			"A domain admin can manage the projects of their own domain, but not those of its subdomains.",
		Kind: kinds.Project, ChangeSince: map[string]api.Release{"name": "4.19"},
		Needs: []tf.Need{
			{Path: "domain", Kind: kinds.Domain, Check: checkProjectDomain},
			{Path: "account", Kind: kinds.Account, Check: checkOwner},
			{Path: "accountid", Kind: kinds.Account, Check: checkOwner},
			{Path: "userid", Kind: kinds.User, Check: checkOwner},
		},
		Schema: tf.Merge(ownerSchema(),
			tf.Reference("domain", schema.Schema{
				Optional: true, Computed: true, ForceNew: true,
				Description: "Name or ID of the domain. If you leave it out, the domain of `accountid` or `userid` " +
					"is used, or else your own domain.",
			}),
			tf.Schema{
				"name": tf.RequiredText("Name of the project. It must be unique in the domain."),
				"displaytext": {
					Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(tf.MaxText),
					Description: "Description of the project. If you leave it out, a new project gets its name here.",
				},
				"force_destroy": forceDestroy("project", "instances, volumes, images, networks and keys"),
			},
		),
		Create: createProject, Read: readProject, Update: updateProject, Delete: deleteProject,
		Import: tf.Import(kinds.Project), Plan: planProject, Timeout: timeout,
	}.Build()
}

func checkProjectDomain(ctx context.Context, m *tf.Meta, _ tf.Config, domain string, _ api.Params) error {
	id, err := projectDomainID(ctx, m.Client, domain)
	if err != nil {
		return err
	}
	if _, err := domains.Get(ctx, m.Client, id); !api.Refused(err, api.CodeForbidden) {
		return err
	}
	return nil
}

// projectDomainID resolves the domain argument. It returns "" if that is empty.
func projectDomainID(ctx context.Context, c *api.Client, domain string) (string, error) {
	if domain == "" {
		return "", nil
	}
	id, err := lookup.ID(ctx, c, kinds.Domain, domain, nil)
	if api.Refused(err, api.CodeForbidden) {
		return ownDomainNamed(ctx, c, domain)
	}
	return id, err
}

// maxNewProjectName leaves room for "PrjAcct-NAME-N", the name of the account that the server makes for a project.
const maxNewProjectName = maxAccountName - len("PrjAcct--1")

func planProject(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	if d.Id() == "" {
		if problem := tf.TextProblem(tf.ConfigOf(d).String("name"), maxNewProjectName); problem != "" {
			return errors.New("name " + problem)
		}
	} else if tf.Changing(d, ownerKeys...) {
		return recompute(d, ownerKeys...)
	}
	return nil
}

func createProject(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	domainID, err := projectDomainID(ctx, m.Client, tf.Get[string](d, "domain"))
	if err != nil {
		return err
	}
	owner, domainID, err := expandOwner(ctx, tf.ConfigOf(d), m.Client, domainID)
	if err != nil {
		return err
	}
	if err := refuseUnlistable(ctx, m.Client, domainID); err != nil {
		return err
	}
	name := tf.Get[string](d, "name")
	p := api.SDK.Project.NewCreateProjectParams(cmp.Or(tf.Get[string](d, "displaytext"), name), name)
	// The server goes by account and domainid. It ignores a lone accountid, but wants that too for a user.
	p.SetAccount(owner.Account)
	p.SetDomainid(domainID)
	if owner.isUser() {
		p.SetAccountid(owner.AccountID)
		p.SetUserid(owner.UserID)
	}
	_, err = tf.Create(ctx, d, m, api.Creation[cloudstack.Project]{
		Kind: projects, Request: api.Build(api.SDK.Project.CreateProject, p), Async: true,
	})
	if refusal, ok := errors.AsType[*api.Error](err); ok && api.Refused(err, 0, "the specified account: PrjAcct-") {
		return fmt.Errorf("%w. A project that was created as %q and then renamed keeps that name taken until it is "+
			"deleted. Choose another name. The project can be renamed to this one afterwards", refusal, name)
	}
	return err
}

// refuseUnlistable stops a domain admin from making a project in a subdomain. The server allows that, but lists a
// domain admin only the projects of their own domain, so it could never be read back.
func refuseUnlistable(ctx context.Context, c *api.Client, domainID string) error {
	own, err := caller(ctx, c)
	if err != nil || own.Accounttype != domainAdmin || own.Domainid == domainID {
		return err
	}
	return errors.New("CloudStack does not list a subdomain's projects to a domain admin, so this project could not " +
		"be managed. Use the keys of a root admin, or of an admin of the project's own domain")
}

// ownDomainNamed resolves a domain's name for a plain user, who may not list domains.
func ownDomainNamed(ctx context.Context, c *api.Client, name string) (string, error) {
	own, err := caller(ctx, c)
	if err != nil {
		return "", err
	}
	if !(lookup.Ref{Name: own.Domain}).Is(name) {
		return "",
			fmt.Errorf("domain is %q, but the caller can make projects only in their own domain, %q", name, own.Domain)
	}
	return own.Domainid, nil
}

// getProject returns a project with its members. The list of members comes first, because it tells a deleted project
// from one that the caller has been removed from, and the list of projects does not.
func getProject(ctx context.Context, c *api.Client, id string) (*cloudstack.Project, memberList, error) {
	members, err := membersOf(ctx, c, id)
	if err != nil {
		return nil, nil, err
	}
	row, err := projects.Get(ctx, c, id)
	if api.IsNotFound(err, id) {
		return nil, nil, fmt.Errorf("the project %s exists, but the caller may not see it. Use the keys of a member, "+
			"of a root admin, or of an admin of the project's own domain", id)
	}
	return row, members, err
}

func readProject(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	row, members, err := getProject(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(
		tf.Values{"name": row.Name, "displaytext": row.Displaytext},
		tf.FlattenReference(d, "domain", lookup.Ref{ID: row.Domainid, Name: row.Domain}), flattenOwner(d, members),
	))
}

func updateProject(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if d.HasChange("name") {
		if err := refuseTakenName(ctx, d, m.Client); err != nil {
			return err
		}
	}
	if d.HasChanges("name", "displaytext") {
		p := api.SDK.Project.NewUpdateProjectParams(d.Id())
		p.SetName(tf.Get[string](d, "name"))
		p.SetDisplaytext(tf.Get[string](d, "displaytext"))
		if err := m.Client.Exec(ctx, api.Build(api.SDK.Project.UpdateProject, p)); err != nil {
			return err
		}
	}
	if d.HasChanges(ownerKeys...) {
		return changeOwner(ctx, d, m.Client)
	}
	return nil
}

// refuseTakenName makes the check that the server makes only for a new project. With two of one name, neither could be
// referred to by it.
func refuseTakenName(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	own, err := projects.Get(ctx, c, d.Id())
	if err != nil {
		return err
	}
	namesakes, err := projects.List(ctx, c, api.Params{"name": tf.Get[string](d, "name")})
	for _, other := range namesakes {
		if other.Id != own.Id && other.Domainid == own.Domainid {
			return fmt.Errorf("name: the domain has a project named %q already (%s). Choose another name", other.Name,
				other.Id)
		}
	}
	return err
}

func deleteProject(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	row, _, err := getProject(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	force := tf.Get[bool](d, "force_destroy")
	if !force {
		if err := projectTenant(row).refuseUnlessEmpty(ctx, m.Client); err != nil {
			return err
		}
	}
	p := api.SDK.Project.NewDeleteProjectParams(row.Id)
	p.SetCleanup(force)
	err = m.Client.Exec(ctx, api.Build(api.SDK.Project.DeleteProject, p))
	if api.Refused(err, api.CodeInternal, "can't delete the project yet") {
		return fmt.Errorf("%w. You may not be allowed to see these objects, as with destroyed instances. "+
			"Apply force_destroy = true to delete them with the project", err)
	}
	return err
}

func projectTenant(project *cloudstack.Project) tenant {
	return tenant{
		noun: "project", name: project.Name, contents: ownerContents, scope: tf.InProject(project.Id),
		owns: func(r *contentRow) bool { // Some lists give the project's internal account in place of the project.
			return r.ProjectID == project.Id || r.Account != "" && r.Account == project.Projectaccountname
		},
	}
}

// ProjectSource is the cloudstack_project data source.
func ProjectSource() *schema.Resource {
	return datasource.Source[cloudstack.Project]{
		Kind: projects,
		Attributes: tf.Merge(gpuQuotaSchema("project"), projectTags(), tf.Schema{
			"name":        tf.ComputedText("Name of the project."),
			"displaytext": tf.ComputedText("Description of the project."),
			"domain":      tf.ComputedText("Name of the domain."),
			"domain_id":   tf.ComputedText("ID of the domain."),
			"account": tf.ComputedText(
				"Name of the owner's account. If the project has several Admins, it is the first one."),
			"state": tf.ComputedText("State of the project: `Active`, `Suspended` or `Disabled`."),
		}),
		Flatten: flattenProject,
		Keys:    map[string]string{"name": "name", "domain_id": ""},
		Options: projectTags(),
		Keep: func(d *schema.ResourceData, row *cloudstack.Project) bool {
			return datasource.HasWantedTags(d, tf.TagMap(row.Tags))
		},
		Scope: func(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (api.Params, error) {
			if m.Project == "" || searches(d, "name", "domain_id", "tags") {
				return nil, nil
			}
			id, err := lookup.ID(ctx, m.Client, kinds.Project, m.Project, nil)
			return api.Params{"id": id}, err
		},
	}.Singular("Finds a project and its GPU quota, which any member may read. Without arguments it finds the " +
		"provider's `project`.")
}

func projectTags() tf.Schema {
	return tf.Schema{"tags": datasource.TagsOption(
		"Tags of the project. If you set this argument, only a project with all these tags matches.")}
}

func flattenProject(row *cloudstack.Project) tf.Values {
	var owner string
	if len(row.Owner) > 0 {
		owner = row.Owner[0]["account"]
	}
	return tf.Merge(flattenGPUQuota(row.Gpulimit, row.Gputotal), tf.Values{
		"id": row.Id, "name": row.Name, "displaytext": row.Displaytext, "domain": row.Domain, "domain_id": row.Domainid,
		"account": owner, "state": row.State, "tags": tf.TagMap(row.Tags),
	})
}
