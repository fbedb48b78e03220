package simulator

import (
	"regexp"
	"time"
)

type bucket struct {
	record
	owner
	store        *objectStore
	name, policy string
	// quota is in GiB.
	quota                                 int
	versioning, encryption, objectLocking bool
	// created is false until the job has made the bucket in its store.
	created bool
	// held is the size of the objects in bytes, and measured is what the server last saw of that.
	held, measured int64
	url            string
}

// FillBucket stands for an S3 client that leaves this many bytes in a bucket. The server measures them within an hour:
// at once if measured is set, and otherwise at the end of that hour.
func (s *Server) FillBucket(id string, bytes int64, measured bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := find[*bucket](s, id)
	if b.held = bytes; measured {
		b.measured = bytes
	}
	s.After(time.Hour, func() { b.measured = b.held })
}

type bucketReply struct {
	ID            string     `json:"id"`
	Name          string     `json:"name"`
	Created       string     `json:"created"`
	StoreID       string     `json:"objectstorageid"`
	Store         string     `json:"objectstore"`
	Provider      string     `json:"provider"`
	Size          int64      `json:"size"`
	State         string     `json:"state"`
	Quota         int        `json:"quota"`
	Encryption    bool       `json:"encryption"`
	Versioning    bool       `json:"versioning"`
	ObjectLocking bool       `json:"objectlocking"`
	Policy        string     `json:"policy,omitempty"`
	URL           string     `json:"url,omitempty"`
	AccessKey     string     `json:"accesskey,omitempty"`
	SecretKey     string     `json:"usersecretkey,omitempty"`
	SecretKey419  string     `json:"secretkey,omitempty"`
	Tags          []tagReply `json:"tags"`
	ownerFields
}

func (s *Server) bucketReply(b *bucket) bucketReply {
	r := bucketReply{
		ID: b.ID, Name: b.name, Created: date(b.Created), StoreID: b.store.ID, Store: b.store.name,
		Provider: b.store.provider, Size: b.measured, State: "Allocated", Quota: b.quota, Encryption: b.encryption,
		Versioning: b.versioning, ObjectLocking: b.objectLocking, Policy: b.policy, URL: b.url, Tags: []tagReply{},
		ownerFields: b.ownerFields(),
	}
	r.DomainID, r.Domain, r.DomainPath = "", "", ""
	if !b.created {
		return r
	}
	r.State, r.AccessKey, r.SecretKey = "Created", "accesskey", "secretkey"
	if b.store.provider != storeSimulator {
		r.AccessKey, r.SecretKey = "access-"+b.account.ID, "secret-"+b.account.ID
	}
	if !s.AtLeast("4.20") {
		r.SecretKey, r.SecretKey419 = "", r.SecretKey
	}
	return r
}

var bucketNamePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`)

func createBucket(c *call, p struct {
	ownerParams
	Name                                  string       `param:",required"`
	Store                                 *objectStore `param:"objectstorageid,required"`
	Quota                                 *int
	Encryption, Versioning, ObjectLocking bool
	Policy                                string
}) (work, error) {
	o, err := c.resolveOwner(p.ownerParams)
	switch {
	case p.Quota == nil && c.AtLeast("4.21"):
		return work{}, c.BadParam("missing parameter quota")
	case err != nil:
		return work{}, err
	case !bucketNamePattern.MatchString(p.Name):
		return work{}, invalid("Invalid Bucket Name: Bucket name should not contain uppercase characters")
	case p.Store.Removed:
		return work{}, internal("Failed to create bucket")
	}
	quota := valueOr(p.Quota, 0)
	if err := c.checkLimits(o.account, amounts{resourceBucket: 1, resourceObjectStorage: int64(quota)}); err != nil {
		return work{}, err
	}
	b := insert(c, &bucket{
		owner: o, store: p.Store, name: p.Name, policy: p.Policy, quota: quota, versioning: p.Versioning,
		encryption: p.Encryption, objectLocking: p.ObjectLocking,
	})
	return work{ID: b.ID, InstanceType: "Bucket", Abort: func() { b.Removed = true }, Run: func() (reply, error) {
		if problem := c.bucketProblem(b); problem != "" {
			b.Removed = true
			return reply{}, failure(codeInternal, "Failed to create bucket with name: %s. %s", b.name, problem)
		}
		// The result is the row as it was before the store's plugin wrote the URL and the keys.
		result := c.bucketReply(b)
		b.created, b.url, result.State = true, b.store.url+"/"+b.name, "Created"
		return one("bucket", result), nil
	}}, nil
}

// bucketProblem returns why the store does not take a new bucket, or "".
func (s *Server) bucketProblem(b *bucket) string {
	twin := first(s, func(other *bucket) bool {
		return other.created && other.store == b.store && other.name == b.name
	})
	switch {
	case twin != nil && b.store.provider != storeSimulator:
		return "Bucket already exists with name " + b.name
	case b.store.provider == storeCloudian && b.quota != 0:
		return "This bucket does not support a quota. Use 0 to specify no quota."
	case b.store.size > 0 && s.allocatedIn(b.store)+int64(b.quota) > b.store.size:
		return "Not enough space in object store to create the bucket"
	}
	return ""
}

func (c *call) checkBucket(b *bucket) error {
	return c.checkOwned(b, "Unable to find bucket with ID: %d")
}

func updateBucket(c *call, p struct {
	Bucket                 *bucket `param:"id,required"`
	Versioning, Encryption *bool
	Policy                 *string
	Quota                  *int
}) (reply, error) {
	b := p.Bucket
	err := c.checkBucket(b)
	if more := valueOr(p.Quota, 0) - b.quota; err == nil && more > 0 {
		err = c.checkLimits(b.account, amounts{resourceObjectStorage: int64(more)})
	}
	if err != nil {
		return reply{}, failure(codeInternal, "Error while updating bucket. %s", err)
	}
	assign(&b.versioning, p.Versioning)
	assign(&b.encryption, p.Encryption)
	assign(&b.policy, p.Policy)
	assign(&b.quota, p.Quota)
	return success, nil
}

func deleteBucket(c *call, p struct {
	Bucket *bucket `param:"id,required"`
}) (reply, error) {
	b := p.Bucket
	if err := c.checkBucket(b); err != nil {
		return reply{}, err
	}
	// Ceph is told to delete the objects too.
	if b.held > 0 && (b.store.provider == storeMinIO || b.store.provider == storeCloudian) {
		return reply{}, internal("The bucket you tried to delete is not empty")
	}
	b.Removed = true
	return success, nil
}

// listBuckets counts only the rows of the page, and ignores objectstorageid.
func listBuckets(c *call, p struct {
	scopeParams
	ID      *bucket
	Name    *string
	Keyword string
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err == nil && p.ID != nil && !p.ID.Removed {
		err = c.checkAccess(p.ID.account)
	}
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(b *bucket) bool {
		return visible(b.account) && nameIs(p.Name, b.name) && keyword(b.name)
	})
	if rows = rows[min(c.Paging.Offset, len(rows)):]; c.Paging.Size >= 0 {
		rows = rows[:min(c.Paging.Size, len(rows))]
	}
	return listOf("bucket", len(rows), each(rows, c.bucketReply)), nil
}
