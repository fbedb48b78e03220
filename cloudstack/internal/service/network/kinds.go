// Package network holds guest networks, VPCs, their offerings, and network ACLs.
package network

import (
	"context"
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

// remove deletes a resource's own object.
func remove[T any](ctx context.Context, d *schema.ResourceData, m *tf.Meta, kind api.Kind[T], request api.Request) error {
	return kind.Delete(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"), request)
}
