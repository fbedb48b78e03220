package simulator

import (
	"cmp"
	"fmt"
	"slices"
)

var snapshotFamily = family{
	commands: []command{
		asyncCommand("createSnapshot", anyone, createSnapshot).javaClass("user.snapshot.CreateSnapshotCmd"),
		syncCommand("listSnapshots", anyone, listSnapshots),
		jobCommand("deleteSnapshot", anyone, deleteSnapshot).javaClass("user.snapshot.DeleteSnapshotCmd"),
	},
	usage: func(s *Server, a *account, total *amounts) {
		total[resourceSnapshot] += int64(len(ownedRows[*snapshot](s, a)))
	},
	cleanUp:  removeOwned[*snapshot],
	taggable: []tagKind{taggable[*snapshot]("Snapshot")},
}

const snapshotBackedUp = "BackedUp"

type snapshot struct {
	record
	owner
	tagged
	name, state string
	volume      *volume
	// offering and size are those that the volume had.
	offering *diskOffering
	size     int64
}

type snapshotReply struct {
	ID             string     `json:"id"`
	Name           string     `json:"name"`
	Created        string     `json:"created"`
	State          string     `json:"state"`
	SnapshotType   string     `json:"snapshottype,omitempty"`
	IntervalType   string     `json:"intervaltype"`
	VolumeID       string     `json:"volumeid"`
	VolumeName     string     `json:"volumename"`
	VolumeType     string     `json:"volumetype"`
	VolumeState    string     `json:"volumestate"`
	VirtualSize    int64      `json:"virtualsize"`
	PhysicalSize   int64      `json:"physicalsize"`
	Revertable     bool       `json:"revertable"`
	OSTypeID       string     `json:"ostypeid,omitempty"`
	OSDisplayName  string     `json:"osdisplayname,omitempty"`
	ZoneID         string     `json:"zoneid"`
	ZoneName       string     `json:"zonename"`
	Tags           []tagReply `json:"tags"`
	HasAnnotations bool       `json:"hasannotations"`
	ownerFields
}

// reply gives the size that the volume has now, and not the one that it had.
func (s *snapshot) reply() snapshotReply {
	v := s.volume
	r := snapshotReply{
		ID: s.ID, Name: s.name, Created: date(s.Created), State: s.state, IntervalType: "MANUAL", VolumeID: v.ID,
		VolumeName: v.name, VolumeType: v.kind(), VolumeState: v.state, VirtualSize: v.size, ZoneID: v.zone.ID,
		ZoneName: v.zone.name, Tags: tagReplies("Snapshot", s), ownerFields: s.ownerFields(),
	}
	if v.Removed {
		r.VolumeState = "Expunged"
	} else if v.isRoot() {
		r.OSTypeID = v.template.osType.ID
	}
	return r
}

func (c *call) checkSnapshottable(v *volume) error {
	if err := c.checkVolume(v); err != nil || v.state == volumeReady {
		return err
	}
	return invalid("Volume: %s is not in Ready state but %s. Cannot take snapshot.", v, v.state)
}

func createSnapshot(c *call, p struct {
	Volume *volume `param:"volumeid,required"`
	Name   string
}) (work, error) {
	v := p.Volume
	if err := c.checkSnapshottable(v); err != nil {
		return work{}, err
	}
	if err := c.checkLimits(v.account, amounts{resourceSnapshot: 1}); err != nil {
		return work{}, err
	}
	host := "detached"
	if v.instance != nil {
		host = v.instance.name
	}
	s := insert(c, &snapshot{
		owner: v.owner, state: "Creating", volume: v, offering: v.offering, size: v.size,
		name: cmp.Or(p.Name, fmt.Sprintf("%s_%s_%s", host, v.name, c.Now().UTC().Format("20060102150405"))),
	})
	return work{ID: s.ID, InstanceType: "Snapshot", Abort: func() { s.state = "Error" }, Run: func() (reply, error) {
		s.state = snapshotBackedUp
		r := s.reply()
		if r.SnapshotType = r.IntervalType; r.OSTypeID != "" {
			r.OSDisplayName = v.template.osType.name
		}
		return one("snapshot", r), nil
	}}, nil
}

func listSnapshots(c *call, p struct {
	scopeParams
	ID      *snapshot
	Volume  *volume `param:"volumeid"`
	Zone    *zone   `param:"zoneid"`
	Name    *string
	Keyword string
	Tags    paramMap
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(s *snapshot) bool {
		return visible(s.account) && is(p.Volume, s.volume) && is(p.Zone, s.volume.zone) && nameIs(p.Name, s.name) &&
			keyword(s.name) && s.hasAnyTag(p.Tags)
	})
	return page(c, "snapshot", rows, (*snapshot).reply), nil
}

func deleteSnapshot(c *call, p struct {
	Snapshot *snapshot `param:"id,required"`
}) (reply, error) {
	s := p.Snapshot
	if s.Removed {
		return reply{}, invalid(`Snapshot [Snapshot {"id":%d,"name":%q,"state":"Destroyed","uuid":%q,`+
			`"version":"2.2"}] is already destroyed`, s.Num, s.name, s.ID)
	}
	if err := c.checkAccess(s.account); err != nil {
		return reply{}, err
	}
	s.Removed = true
	return success, nil
}

// checkRestorable refuses a snapshot from which no volume or template can be made.
func (c *call) checkRestorable(s *snapshot) error {
	if s.Removed || s.state != snapshotBackedUp {
		return invalid("Snapshot %s is not in BackedUp state yet and can't be used for volume creation", s.ID)
	}
	return c.checkAccess(s.account)
}

// restoreSnapshot is createVolume with a snapshot. Without an offering, it drops the size.
func (c *call) restoreSnapshot(s *snapshot, v *volume, size *int64) (_ work, err error) {
	if err := c.checkRestorable(s); err != nil {
		return work{}, err
	}
	switch {
	case v.offering == nil:
		v.offering, v.size = s.offering, s.size
	case !s.volume.isRoot():
		return work{}, invalid("Disk Offering ID cannot be passed whilst creating volume from snapshot other than " +
			"ROOT disk snapshots")
	default:
		if v.size, err = c.dataVolumeSize(v.offering, size); err == nil && v.size < s.size {
			err = invalid("Invalid size for volume creation: %dGB, snapshot size is: %dGB", v.size/gibibyte,
				s.size/gibibyte)
		}
	}
	if err := cmp.Or(err, c.checkLimits(v.account, volumeAmounts(v.size))); err != nil {
		return work{}, err
	}
	v.zone, v.restoredImage = cmp.Or(v.zone, s.volume.zone), s.volume.template
	insert(c, v)
	return work{ID: v.ID, InstanceType: "Volume", Abort: func() { v.state = volumeDestroyed },
		Run: func() (reply, error) {
			c.provision(v, s.volume.pool)
			return one("volume", struct {
				volumeReply
				SnapshotID string `json:"snapshotid"`
			}{c.volumeInJob(v), s.ID}), nil
		}}, nil
}

// newestFirst reverses rows that are in the order of their creation.
func newestFirst[T any](rows []T) []T {
	slices.Reverse(rows)
	return rows
}
