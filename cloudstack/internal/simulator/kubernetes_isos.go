package simulator

import (
	"cmp"
	"strings"
)

// A brokenLink is a URL from which no image can be downloaded.
type brokenLink struct {
	record
	url, reason string
}

// BreakLink makes the download of an image from that URL fail, with the reason as the image's status.
func (s *Server) BreakLink(url, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	insert(s, &brokenLink{url: url, reason: reason})
}

// download takes as long as a job. If that is no time, the ISO is ready in the first reply, as on the simulator
// hypervisor.
func (s *Server) download(v *kubernetesVersion) {
	switch link := first(s, func(l *brokenLink) bool { return l.url == v.url }); {
	case link != nil:
		s.After(s.options.JobDuration, func() { v.downloadError = link.reason })
	case s.options.JobDuration > 0:
		s.After(s.options.JobDuration, func() { v.ready = true })
	default:
		v.ready = true
	}
}

func (v *kubernetesVersion) isoName() string { return v.name + "-Kubernetes-Binaries-ISO" }

type isoReply struct {
	ID              string `json:"id"`
	Name            string `json:"name"`
	DisplayText     string `json:"displaytext"`
	IsPublic        bool   `json:"ispublic"`
	Created         string `json:"created"`
	IsReady         bool   `json:"isready"`
	PasswordEnabled bool   `json:"passwordenabled"`
	Format          string `json:"format"`
	Bootable        bool   `json:"bootable"`
	IsFeatured      bool   `json:"isfeatured"`
	CrossZones      bool   `json:"crossZones"`
	OSTypeID        string `json:"ostypeid"`
	OSTypeName      string `json:"ostypename"`
	ownerFields
	ZoneID              string              `json:"zoneid"`
	ZoneName            string              `json:"zonename"`
	Status              string              `json:"status,omitempty"`
	Size                int64               `json:"size,omitempty"`
	PhysicalSize        int64               `json:"physicalsize,omitempty"`
	IsExtractable       bool                `json:"isextractable"`
	DownloadDetails     []map[string]string `json:"downloaddetails,omitempty"`
	Checksum            *string             `json:"checksum,omitempty"`
	Arch                string              `json:"arch,omitempty"`
	Bits                int                 `json:"bits"`
	DynamicallyScalable bool                `json:"isdynamicallyscalable"`
	DirectDownload      bool                `json:"directdownload"`
	URL                 string              `json:"url,omitempty"`
	Tags                []tagReply          `json:"tags"`
	HasAnnotations      bool                `json:"hasannotations"`
}

// The IDs of what only an ISO's reply shows: its OS type and the secondary storage.
const noOSTypeID, imageStoreID = "5f0c1d7e-8a52-4b36-9e41-7c2d6a3b9f10", "a3e6b2c9-41d8-4f75-b0a2-6e9c8d1f5b37"

func (c *call) isoReply(v *kubernetesVersion) isoReply {
	z := cmp.Or(v.zone, first(c, func(*zone) bool { return true }), &zone{})
	r := isoReply{
		ID: v.isoID, Name: v.isoName(), DisplayText: v.isoName(), IsPublic: true, Created: date(v.Created),
		IsReady: v.ready, Format: "ISO",
		CrossZones: v.zone == nil, OSTypeID: noOSTypeID, OSTypeName: "None",
		ownerFields: owner{c.systemAccount()}.ownerFields(),
		ZoneID:      z.ID, ZoneName: z.name, Arch: v.arch, Bits: 64, DirectDownload: v.directDownload,
		Tags: []tagReply{},
	}
	status, state, percent := "0% Downloaded", "DOWNLOAD_IN_PROGRESS", "0"
	if v.ready {
		status, state, percent = "Successfully Installed", "DOWNLOADED", "100"
		r.Size, r.PhysicalSize = downloadedSize, downloadedSize
	} else if v.downloadError != "" {
		status, state = v.downloadError, "DOWNLOAD_ERROR"
	}
	if c.isAdmin() {
		r.Status, r.URL, r.DownloadDetails = status, v.url, []map[string]string{{
			"datastore": "nfs://192.0.2.6:/export/secondary", "datastoreId": imageStoreID, "datastoreRole": "Image",
			"downloadState": state, "downloadPercent": percent,
		}}
	}
	return r
}

// listKubernetesISOs is listIsos for the ISOs of Kubernetes versions.
func listKubernetesISOs(c *call, p struct{ ID string }) (reply, error) {
	rows := where(c, func(v *kubernetesVersion) bool { return p.ID == "" || strings.EqualFold(p.ID, v.isoID) })
	return page(c, "iso", rows, c.isoReply), nil
}
