package blob

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

type s3Bucket struct {
	client         *minio.Client
	transport      *http.Transport
	bucket, prefix string
}

func newS3(u *url.URL, dial dialFunc) (backend, error) {
	if err := checkOptions(u, "region", "style", "ca"); err != nil {
		return nil, err
	}
	secret, _ := u.User.Password()
	if u.User.Username() == "" || secret == "" {
		return nil, errors.New("it needs an access key and its secret, as in s3://KEY:SECRET@HOST/BUCKET")
	}
	bucket, dir, _ := strings.Cut(strings.Trim(u.Path, "/"), "/")
	if s3utils.CheckValidBucketName(bucket) != nil {
		return nil, errors.New("it needs a valid bucket name after the host, as in s3://KEY:SECRET@HOST/BUCKET")
	}
	secure, err := tlsConfig(u)
	if err != nil {
		return nil, err
	}
	// The bucket may be part of the name that is dialled.
	secure.ServerName = ""
	style, err := bucketLookup(u)
	if err != nil {
		return nil, err
	}
	s := &s3Bucket{bucket: bucket, prefix: strings.TrimPrefix(dir+"/", "/")}
	// The library's own transport would read the environment.
	s.transport = &http.Transport{DialContext: dial, TLSClientConfig: secure, DisableCompression: true, IdleConnTimeout: stallTimeout / 2}
	s.client, err = minio.New(u.Host, &minio.Options{
		Creds:        credentials.NewStaticV4(u.User.Username(), secret, ""),
		Secure:       u.Scheme == "s3",
		Transport:    s.transport,
		Region:       regionOf(u),
		BucketLookup: style,
		MaxRetries:   1, // Store.try repeats.
	})
	return s, err
}

// hostStyleOnly matches the endpoints of Tencent COS, Huawei OBS and Volcengine TOS, which refuse a bucket in the path.
// It captures anything before the endpoint, and its region.
var hostStyleOnly = regexp.MustCompile(`(?i)^(.+\.)?(?:cos\.|cos-internal\.|obs\.|tos-s3-)([a-z0-9-]+)\.(?:myqcloud\.com|tencentcos\.cn|myhuaweicloud\.com|i?volces\.com)$`)

// bucketLookup says whether the bucket goes in the host name or the path. The library knows Amazon, Google and Aliyun.
func bucketLookup(u *url.URL) (minio.BucketLookupType, error) {
	endpoint := hostStyleOnly.FindStringSubmatch(u.Hostname())
	switch style := u.Query().Get("style"); {
	case endpoint != nil && endpoint[1] != "":
		return 0, fmt.Errorf("the bucket goes after the host, as in s3://KEY:SECRET@%s/%s",
			strings.TrimPrefix(u.Hostname(), endpoint[1]), strings.TrimSuffix(endpoint[1], "."))
	case style == "host", style == "" && endpoint != nil:
		return minio.BucketLookupDNS, nil
	case style == "path":
		return minio.BucketLookupPath, nil
	case style == "":
		return minio.BucketLookupAuto, nil
	default:
		return 0, fmt.Errorf("its style is host or path, not %q", style)
	}
}

// regionOf is empty for Amazon's global host, where the library asks which region the bucket is in.
func regionOf(u *url.URL) string {
	region := cmp.Or(u.Query().Get("region"), s3utils.GetRegionFromURL(*u))
	if endpoint := hostStyleOnly.FindStringSubmatch(u.Hostname()); endpoint != nil {
		return cmp.Or(region, endpoint[2])
	}
	if s3utils.IsAmazonEndpoint(*u) {
		return region
	}
	return cmp.Or(region, "us-east-1")
}

func (s *s3Bucket) put(ctx context.Context, name string, data []byte) error {
	// One request with a checksum is taken whole or not at all, and leaves no parts to pay for.
	options := minio.PutObjectOptions{DisableMultipart: true, SendContentMd5: true, DisableContentSha256: true}
	_, err := s.client.PutObject(ctx, s.bucket, s.prefix+name, bytes.NewReader(data), int64(len(data)), options)
	return s3Error(err)
}

func (s *s3Bucket) get(ctx context.Context, name string) ([]byte, error) {
	body, _, _, err := minio.Core{Client: s.client}.GetObject(ctx, s.bucket, s.prefix+name, minio.GetObjectOptions{})
	if err != nil {
		return nil, s3Error(err)
	}
	return readBlob(body)
}

func (s *s3Bucket) remove(ctx context.Context, name string) error {
	return s3Error(s.client.RemoveObject(ctx, s.bucket, s.prefix+name, minio.RemoveObjectOptions{}))
}

func (s *s3Bucket) list(ctx context.Context) ([]string, error) {
	var names []string
	for object := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: s.prefix}) {
		if object.Err != nil {
			return nil, s3Error(object.Err)
		}
		names = append(names, strings.TrimPrefix(object.Key, s.prefix))
	}
	// The iterator ends without a word when ctx does.
	return names, ctx.Err()
}

func (s *s3Bucket) close() { s.transport.CloseIdleConnections() }

func s3Error(err error) error {
	switch response := minio.ToErrorResponse(err); {
	case response.Code == minio.NoSuchKey:
		return ErrNotFound
	case response.StatusCode == http.StatusForbidden, response.StatusCode == http.StatusNotFound:
		return refusal{err}
	}
	return err
}
