package acl

import (
	"context"
	"maps"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A listing is an ACL list's rules as the server has them.
type listing struct {
	listID string
	vpc    *cloudstack.VPC
	rules  map[string]*rule
	// cluster holds the IDs of the rules that belong to a live Kubernetes cluster, in the order of their numbers.
	cluster []string
}

func readListing(ctx context.Context, c *api.Client, listID, projectID string) (*listing, error) {
	_, parent, err := getList(ctx, c, listID, projectID)
	if err != nil {
		return nil, err
	}
	l := &listing{listID: listID, vpc: parent}
	if err := l.reload(ctx, c); err != nil {
		return nil, err
	}
	for _, r := range l.sorted() {
		if r.clusterLike {
			l.cluster = append(l.cluster, r.id)
		}
	}
	if len(l.cluster) == 0 {
		return l, nil
	}
	live, err := l.servesCluster(ctx, c)
	if !live {
		l.cluster = nil
	}
	return l, err
}

func (l *listing) reload(ctx context.Context, c *api.Client) error {
	rows, err := aclItems.ListBy(ctx, c, tf.Owner{ProjectID: l.vpc.Projectid}.Scope(), "aclid", l.listID)
	if err != nil {
		return err
	}
	l.rules = make(map[string]*rule, len(rows))
	for _, row := range rows {
		l.rules[row.Id] = ruleOf(row)
	}
	return nil
}

func (l *listing) sorted() []*rule { return slices.SortedFunc(maps.Values(l.rules), byNumber) }

// owned returns, by number, the rules that a resource may change: those with these IDs, or all if it is managed.
// A cluster's rules are never among them.
func (l *listing) owned(ids map[string]bool, managed bool) []*rule {
	return slices.DeleteFunc(l.sorted(), func(r *rule) bool {
		return !managed && !ids[r.id] || slices.Contains(l.cluster, r.id)
	})
}

// servesCluster reports whether a tier with this list has a Kubernetes cluster. Where that cannot be told, it says yes:
// without its rules a cluster is cut off, and nothing puts them back.
func (l *listing) servesCluster(ctx context.Context, c *api.Client) (bool, error) {
	if l.vpc.Id == "" {
		return true, nil // A global list can be on any tenant's tier.
	}
	owner := tf.Owner{ProjectID: l.vpc.Projectid, Account: l.vpc.Account, DomainID: l.vpc.Domainid}
	found, hidden, err := rulelist.Clusters(ctx, c, owner.Scope())
	return hidden || slices.ContainsFunc(l.vpc.Network, func(tier *cloudstack.Network) bool {
		return tier.Aclid == l.listID &&
			slices.ContainsFunc(found, func(k *rulelist.Cluster) bool { return k.NetworkID == tier.Id })
	}), err
}

// describe returns the blocks that say what the server has: what is left of the known ones, and one for every other
// rule that the resource may change. A rule that was edited elsewhere takes the position of its old block. The blocks
// of foreign rules, and of those that are being deleted, have no ID, so a plan never takes them for wanted ones.
func (l *listing) describe(known []block, ids map[string]bool, managed bool) (blocks []block, ruleIDs []string) {
	owned, unclaimed := l.owned(ids, managed), map[string]*rule{}
	for _, r := range owned {
		if unclaimed[r.id] = r; ids[r.id] {
			ruleIDs = append(ruleIDs, r.id)
		}
	}
	claim := func(id string) {
		if r := unclaimed[id]; r != nil {
			blocks = append(blocks, blockOf(r, ids[id] && !r.deleting))
			delete(unclaimed, id)
		}
	}
	left, exists := make([]block, len(known)), make([]bool, len(known))
	for i, b := range known {
		left[i], exists[i] = b.refreshed(unclaimed)
	}
	for i, b := range known {
		if exists[i] {
			blocks = append(blocks, left[i])
		} else if len(b.ids) > 0 {
			claim(b.ids[slices.Min(slices.Collect(maps.Keys(b.ids)))])
		}
	}
	for _, r := range owned {
		claim(r.id)
	}
	return blocks, ruleIDs
}
