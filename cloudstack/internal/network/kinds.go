// Package network holds guest networks, VPCs, their offerings, and network ACLs.
package network

import (
	"context"
	"fmt"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const defaultTimeout = 20 * time.Minute

type network = cloudstack.Network

var (
	networks         = api.Kind[network]{Noun: "network", Command: "listNetworks", Key: "network", Owned: true}
	networkOfferings = api.Kind[cloudstack.NetworkOffering]{Noun: "network offering", Command: "listNetworkOfferings", Key: "networkoffering"}
	vpcs             = api.Kind[cloudstack.VPC]{Noun: "VPC", Command: "listVPCs", Key: "vpc", Owned: true}
	vpcOfferings     = api.Kind[vpcOffering]{Noun: "VPC offering", Command: "listVPCOfferings", Key: "vpcoffering"}
	aclLists         = api.Kind[cloudstack.NetworkACLList]{Noun: "ACL list", Command: "listNetworkACLLists", Key: "networkacllist", Owned: true}
	aclItems         = api.Kind[cloudstack.NetworkACL]{Noun: "ACL rule", Command: "listNetworkACLs", Key: "networkacl"}
)

func finderOf[T any](kind api.Kind[T]) lookup.Finder {
	return lookup.Finder{Noun: kind.Noun, Command: kind.Command, Key: kind.Key}
}

// owner is the account or project that holds an object.
type owner struct{ account, domainID, projectID string }

// scope returns the list parameters for the owner's objects.
func (o owner) scope() api.Params {
	if o.projectID != "" || o.account == "" {
		return tf.InProject(o.projectID).With(api.Params{"listall": "true"})
	}
	return api.Params{"account": o.account, "domainid": o.domainID}
}

// get reads a resource's own object.
func get[T any](ctx context.Context, d *schema.ResourceData, m *tf.Meta, kind api.Kind[T]) (*T, error) {
	return kind.GetIn(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
}

// remove runs a delete command. The server has many ways to say that the object was gone already, so a refusal is
// followed by a look.
func remove[T any](ctx context.Context, d *schema.ResourceData, m *tf.Meta, kind api.Kind[T], request api.Request) error {
	_, err := m.Client.RunJob(ctx, request)
	if api.Refused(err, 0) {
		if _, missing := get(ctx, d, m, kind); api.IsNotFound(missing, d.Id()) {
			return nil
		}
	}
	return err
}

// checkProject refuses a project argument that is not the project of the parent VPC.
func checkProject(ctx context.Context, d *schema.ResourceData, m *tf.Meta, parent *cloudstack.VPC) error {
	written := tf.Get[string](d, "project")
	if written == "" {
		return nil
	}
	id, err := lookup.Project.ID(ctx, m.Client, written, nil)
	if err == nil && id != parent.Projectid {
		return fmt.Errorf("project is %q, but the VPC %q is not in it. Leave project out: it follows the VPC", written, parent.Name)
	}
	return err
}

// awaitCreation starts a create command and saves the ID before waiting for the job.
func awaitCreation(ctx context.Context, d *schema.ResourceData, m *tf.Meta, request api.Request, key string) error {
	job, err := m.Client.Start(ctx, request)
	if err != nil {
		return err
	}
	d.SetId(job.ObjectID)
	reply, err := job.Wait(ctx)
	if err != nil {
		return err
	}
	created, err := api.Decode[lookup.Row](reply, key)
	if err == nil {
		d.SetId(created.ID)
	}
	return err
}
