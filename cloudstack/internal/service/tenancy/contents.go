package tenancy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func forceDestroy(contents string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeBool, Optional: true,
		Description: "Let a delete expunge " + contents + ". Without it, the delete fails and names them. It must be applied before the delete.",
	}
}

// item is what the lists of everything that a tenant can hold have in common.
type item struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	State      string `json:"state"`
	Account    string `json:"account"`
	ProjectID  string `json:"projectid"`
	DomainID   string `json:"domainid"` // An offering has several, joined by commas.
	ParentID   string `json:"parentdomainid"`
	InstanceID string `json:"virtualmachineid"`
}

// A shelf is one list to look through before a delete.
type shelf struct {
	api.Lister[item]
	// counts, if set, tells the rows worth naming from those that are part of something else, or on their way out.
	counts func(*item) bool
}

func shelfOf(noun, command, key string, params api.Params, counts func(*item) bool) shelf {
	return shelf{api.ListerOf[item](api.Kind{Noun: noun, Command: command, Key: key, Params: everyOwner.With(params)}), counts}
}

var (
	// recursive shows a domain admin the offerings of their subdomains.
	recursive = api.Params{"isrecursive": "true"}

	networkShelf = shelfOf("network", "listNetworks", "network", nil, nil)
	// ownedShelves hold what the server expunges along with an account or a project, and what cannot be made again
	// from a few arguments.
	ownedShelves = []shelf{
		shelfOf("instance", "listVirtualMachines", "virtualmachine", api.Params{"details": "min"}, func(i *item) bool { return i.State != "Expunging" }),
		networkShelf,
		shelfOf("VPC", "listVPCs", "vpc", nil, nil),
		shelfOf("volume", "listVolumes", "volume", nil, func(i *item) bool { return i.InstanceID == "" && !strings.HasPrefix(i.State, "Expung") }),
		shelfOf("template", "listTemplates", "template", api.Params{"templatefilter": "self", "showunique": "true"}, nil),
		shelfOf("snapshot", "listSnapshots", "snapshot", nil, nil),
	}
	domainShelves = []shelf{shelfOf("account", "listAccounts", "account", nil, nil), shelfOf("project", "listProjects", "project", nil, nil), networkShelf}
	// unscopedShelves cannot be narrowed to a domain: a domain admin who asks for a subdomain's offerings is refused.
	// Offerings count because the server deletes them with any one of their domains or, if they are in use, makes them public.
	unscopedShelves = []shelf{
		shelfOf("domain", "listDomains", "domain", api.Params{"details": "min"}, nil),
		shelfOf("service offering", "listServiceOfferings", "serviceoffering", recursive, nil),
		shelfOf("disk offering", "listDiskOfferings", "diskoffering", recursive, nil),
		shelfOf("network offering", "listNetworkOfferings", "networkoffering", nil, nil),
		shelfOf("VPC offering", "listVPCOfferings", "vpcoffering", nil, nil),
	}
)

// contents names what is on the shelves within a scope. The lists also show what is only shared with the scope, so
// belongs has the last word.
func contents(ctx context.Context, c *api.Client, shelves []shelf, scope api.Params, belongs func(*item) bool) ([]string, error) {
	var names []string
	for _, s := range shelves {
		rows, err := s.List(ctx, c, scope)
		if err != nil && !api.IsUnknownCommand(err) {
			return nil, fmt.Errorf("checking that no %s would be deleted too: %w", s.Noun, err)
		}
		for _, row := range rows {
			if !belongs(row) || s.counts != nil && !s.counts(row) {
				continue
			}
			name := fmt.Sprintf("%s %q (%s)", s.Noun, row.Name, row.ID)
			if strings.HasPrefix(row.State, "Destroy") {
				name = fmt.Sprintf("%s %q (%s, destroyed but not expunged)", s.Noun, row.Name, row.ID)
			}
			names = append(names, name)
		}
	}
	return names, nil
}

func domainContents(ctx context.Context, c *api.Client, id string) ([]string, error) {
	belongs := func(i *item) bool { return i.ParentID == id || slices.Contains(tf.SplitList(i.DomainID), id) }
	inside, err := contents(ctx, c, domainShelves, api.Params{"domainid": id}, belongs)
	if err != nil {
		return nil, err
	}
	linked, err := contents(ctx, c, unscopedShelves, nil, belongs)
	return append(inside, linked...), err
}

// refuseUnlessEmpty turns the result of [contents] into the error of a delete.
func refuseUnlessEmpty(noun, name string, held []string, err error) error {
	if err != nil || len(held) == 0 {
		return err
	}
	return fmt.Errorf("the %s %q was not deleted, because it still has: %s. Remove them first, or apply force_destroy = true to delete them with it",
		noun, name, tf.Enumerate(held))
}
