package simulator

import (
	"fmt"
	"slices"
)

type sharedFSReply struct {
	ID               string             `json:"id"`
	Name             string             `json:"name"`
	Description      *string            `json:"description,omitempty"`
	State            string             `json:"state"`
	Provider         string             `json:"provider"`
	Format           string             `json:"filesystem"`
	Path             string             `json:"path"`
	ZoneID           string             `json:"zoneid"`
	ZoneName         string             `json:"zonename"`
	OfferingID       string             `json:"serviceofferingid"`
	OfferingName     string             `json:"serviceofferingname"`
	InstanceID       string             `json:"virtualmachineid,omitempty"`
	InstanceState    string             `json:"vmstate,omitempty"`
	VolumeID         string             `json:"volumeid,omitempty"`
	VolumeName       string             `json:"volumename,omitempty"`
	Pool             string             `json:"storage,omitempty"`
	PoolID           string             `json:"storageid,omitempty"`
	Size             int64              `json:"size"`
	SizeText         string             `json:"sizegb,omitempty"`
	DiskOfferingID   string             `json:"diskofferingid,omitempty"`
	DiskOfferingName string             `json:"diskofferingname,omitempty"`
	DiskOfferingText string             `json:"diskofferingdisplaytext,omitempty"`
	IsCustom         bool               `json:"iscustomdiskoffering"`
	ProvisioningType string             `json:"provisioningtype,omitempty"`
	NICs             []sharedFSNICReply `json:"nic,omitempty"`
	*sharedFSTraffic
	ownerFields
}

type sharedFSTraffic struct {
	Reads      int `json:"diskioread"`
	Writes     int `json:"diskiowrite"`
	KiBRead    int `json:"diskkbsread"`
	KiBWritten int `json:"diskkbswrite"`
}

type sharedFSNICReply struct {
	ID          string `json:"id"`
	NetworkID   string `json:"networkid"`
	NetworkName string `json:"networkname"`
	IPAddress   string `json:"ipaddress"`
}

func sharedFSReplyOf(f *sharedFS) sharedFSReply {
	r := sharedFSReply{
		ID: f.ID, Name: f.name, Description: f.description, State: f.state, Provider: "SHAREDFSVM", Format: f.format,
		Path: "/export", ZoneID: f.zone.ID, ZoneName: f.zone.name, OfferingID: f.offering.ID,
		OfferingName: f.offering.name, ownerFields: f.ownerFields(),
	}
	// The server writes the domain's path over its name, and names a project's own account too.
	r.Account, r.Domain, r.DomainPath = f.account.name, f.account.domain.storedPath(), ""
	if f.server == nil {
		return r
	}
	r.sharedFSTraffic = &sharedFSTraffic{}
	v, o := f.volume, f.volume.offering
	r.InstanceID, r.InstanceState, r.VolumeID, r.VolumeName = f.server.ID, f.server.state, v.ID, v.name
	r.DiskOfferingID, r.DiskOfferingName, r.DiskOfferingText, r.IsCustom = o.ID, o.name, o.displayText, o.customized
	r.Size, r.SizeText, r.ProvisioningType = v.size, fmt.Sprintf("%d.00 GiB", v.size/gibibyte), "thin"
	if !o.customized {
		r.Size = o.size * gibibyte
	}
	if v.pool != nil {
		r.Pool, r.PoolID = v.pool.name, v.pool.ID
	}
	r.NICs = each(f.server.nics, func(n *nic) sharedFSNICReply {
		return sharedFSNICReply{n.ID, n.network.ID, n.network.name, n.ip.String()}
	})
	return r
}

func listSharedFS(c *call, p struct {
	scopeParams
	ID      *sharedFS
	Name    *string
	Keyword string
	Zone    *zone    `param:"zoneid"`
	Network *network `param:"networkid"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(f *sharedFS) bool {
		return visible(f.account) && nameIs(p.Name, f.name) && keyword(f.name) && is(p.Zone, f.zone) &&
			(p.Network == nil || f.server != nil && f.server.nicOn(p.Network) != nil)
	})
	slices.Reverse(rows)
	return page(c, "sharedfs", rows, sharedFSReplyOf), nil
}
