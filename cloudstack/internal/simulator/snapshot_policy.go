package simulator

import (
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // The server knows every time zone, whatever this machine has.
)

var snapshotPolicyFamily = family{
	commands: []command{
		syncCommand("createSnapshotPolicy", anyone, createSnapshotPolicy),
		syncCommand("listSnapshotPolicies", anyone, listSnapshotPolicies),
		jobCommand("updateSnapshotPolicy", anyone, updateSnapshotPolicy),
		syncCommand("deleteSnapshotPolicies", anyone, deleteSnapshotPolicies),
	},
	taggable: []tagKind{taggable[*snapshotPolicy]("SnapshotPolicy")},
}

const maxSnapshotsOfPolicy = 8

var intervalTypes = []string{"HOURLY", "DAILY", "WEEKLY", "MONTHLY"}

// A recurrence says when a snapshot policy or a backup schedule runs. The simulator never runs them.
type recurrence struct {
	// interval is a position in intervalTypes.
	interval           int
	schedule, timezone string
}

// recurrenceParams is what the parameters of both kinds of schedule embed.
type recurrenceParams struct {
	IntervalType, Schedule, Timezone string `param:",required"`
}

// recurrence checks only that the schedule has enough numbers: the server lets an hour of 30 run into the next day.
func (p recurrenceParams) recurrence() (r recurrence, valid bool) {
	interval := slices.Index(intervalTypes, strings.ToUpper(p.IntervalType))
	r = recurrence{interval, p.Schedule, serverZone(p.Timezone).String()}
	parts, needed := strings.Split(p.Schedule, ":"), min(r.interval+1, 3)
	if r.interval < 0 || len(parts) < needed {
		return r, false
	}
	for i, part := range parts[:needed] {
		if number, err := strconv.Atoi(part); err != nil || i == 2 && r.interval == 3 && number > 28 {
			return r, false
		}
	}
	return r, true
}

// serverZone returns a time zone. The server takes one that it does not know for GMT.
func serverZone(name string) *time.Location {
	if location, err := time.LoadLocation(name); err == nil {
		return location
	}
	return time.FixedZone("GMT", 0)
}

type snapshotPolicy struct {
	record
	owner
	tagged
	recurrence
	volume       *volume
	maxSnapshots int
	zones        []*zone
}

type policyZoneReply struct {
	ID          string     `json:"id"`
	Name        string     `json:"name"`
	IsMultiArch bool       `json:"ismultiarch"`
	IsNSX       bool       `json:"isnsxenabled"`
	RoutedMode  bool       `json:"routedmodeenabled"`
	Tags        []tagReply `json:"tags,omitzero"`
}

type snapshotPolicyReply struct {
	ID           string            `json:"id"`
	VolumeID     string            `json:"volumeid"`
	VolumeName   string            `json:"volumename"`
	IntervalType int               `json:"intervaltype"`
	Schedule     string            `json:"schedule"`
	Timezone     string            `json:"timezone"`
	MaxSnapshots int               `json:"maxsnaps"`
	ForDisplay   bool              `json:"fordisplay"`
	Zones        []policyZoneReply `json:"zone,omitempty"`
	Tags         []tagReply        `json:"tags"`
}

func (c *call) snapshotPolicyReply(p *snapshotPolicy) snapshotPolicyReply {
	r := snapshotPolicyReply{
		ID: p.ID, VolumeID: p.volume.ID, VolumeName: p.volume.name, IntervalType: p.interval, Schedule: p.schedule,
		Timezone: p.timezone, MaxSnapshots: p.maxSnapshots, ForDisplay: true, Tags: tagsWithPath("SnapshotPolicy", p),
	}
	for _, z := range all[*zone](c) {
		if c.AtLeast("4.19") && (z == p.volume.zone || slices.Contains(p.zones, z)) {
			listed := policyZoneReply{ID: z.ID, Name: z.name}
			if c.JobID != "" {
				listed.Tags = []tagReply{}
			}
			r.Zones = append(r.Zones, listed)
		}
	}
	return r
}

// tagsWithPath is [tagReplies] for the commands that give each tag's domain path too.
func tagsWithPath(resourceType string, row taggableRow) []tagReply {
	tags := tagReplies(resourceType, row)
	for i := range tags {
		tags[i].DomainPath = row.ownerAccount().domain.path()
	}
	return tags
}

// createSnapshotPolicy overwrites the volume's policy of the same interval, and replaces its tags.
func createSnapshotPolicy(c *call, p struct {
	recurrenceParams
	Volume   *volume `param:"volumeid,required"`
	MaxSnaps int     `param:",required"`
	Zones    []*zone `param:"zoneids,added=4.19"`
	Tags     paramMap
}) (reply, error) {
	v := p.Volume
	when, valid := p.recurrence()
	switch err := c.checkSnapshottable(v); {
	case err != nil:
		return reply{}, err
	case v.offering.encrypt:
		return reply{}, internal("Encrypted volumes don't support snapshot schedules, cannot create snapshot policy "+
			"for the volume [%s]", v.ID)
	case !valid:
		return reply{}, invalid("%s has an invalid schedule [%s] for interval type [%s].",
			v, p.Schedule, p.IntervalType)
	case p.MaxSnaps < 1 || p.MaxSnaps > maxSnapshotsOfPolicy:
		return reply{}, invalid("maxSnaps [%d] for volume %s exceeds limit [%d] for interval type [%s].", p.MaxSnaps, v,
			maxSnapshotsOfPolicy, p.IntervalType)
	}
	policy := first(c, func(old *snapshotPolicy) bool { return old.volume == v && old.interval == when.interval })
	if policy == nil {
		policy = insert(c, &snapshotPolicy{owner: v.owner, volume: v})
	}
	policy.recurrence, policy.maxSnapshots = when, p.MaxSnaps
	policy.tags = each(p.Tags, func(sent map[string]string) tag { return tag{sent["key"], sent["value"]} })
	if len(p.Zones) > 0 {
		policy.zones = p.Zones
	}
	return one("snapshotpolicy", c.snapshotPolicyReply(policy)), nil
}

// checkPolicy refuses a policy that is not the caller's, or that has gone with its volume.
func (c *call) checkPolicy(p *snapshotPolicy) error {
	if p.Removed || p.volume.Removed {
		return c.BadParam("invalid value. Invalid parameter id value=" + p.ID + " due to incorrect long value " +
			"format, or entity does not exist or due to incorrect parameter annotation for the field in api cmd class.")
	}
	return c.checkAccess(p.account)
}

func listSnapshotPolicies(c *call, p struct {
	scopeParams
	ID     *snapshotPolicy
	Volume *volume `param:"volumeid"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err == nil && p.ID != nil {
		err = c.checkPolicy(p.ID)
	}
	if err != nil {
		return reply{}, err
	}
	if !c.AtLeast("4.22") {
		visible = c.canAccess
	}
	rows := narrow(c, p.ID, func(policy *snapshotPolicy) bool {
		return !policy.volume.Removed && visible(policy.account) && is(p.Volume, policy.volume)
	})
	return page(c, "snapshotpolicy", newestFirst(rows), c.snapshotPolicyReply), nil
}

func updateSnapshotPolicy(c *call, p struct {
	Policy   *snapshotPolicy `param:"id,required"`
	CustomID string          `param:",admin"`
}) (reply, error) {
	policy := p.Policy
	if err := c.checkPolicy(policy); err != nil {
		return reply{}, err
	}
	if p.CustomID != "" {
		if find[*snapshotPolicy](c, p.CustomID) != nil {
			return reply{}, invalid("UUID: %s already exists so can't create/update with custom id", p.CustomID)
		}
		erase(c, policy)
		policy.record = record{ID: p.CustomID}
		insert(c, policy)
	}
	return one("snapshotpolicy", c.snapshotPolicyReply(policy)), nil
}

func deleteSnapshotPolicies(c *call, p struct {
	Policy *snapshotPolicy `param:"id,required"`
}) (reply, error) {
	if err := c.checkPolicy(p.Policy); err != nil {
		return reply{}, err
	}
	erase(c, p.Policy)
	return success, nil
}
