package blob

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

func TestEachCloudIsAddressedInItsOwnStyle(t *testing.T) {
	for address, want := range map[string]struct{ url, region string }{
		"cos.ap-guangzhou.myqcloud.com/games-125":            {"games-125.cos.ap-guangzhou.myqcloud.com/", "ap-guangzhou"},
		"cos-internal.ap-beijing.tencentcos.cn/games-125":    {"games-125.cos-internal.ap-beijing.tencentcos.cn/", "ap-beijing"},
		"obs.cn-north-4.myhuaweicloud.com/games":             {"games.obs.cn-north-4.myhuaweicloud.com/", "cn-north-4"},
		"tos-s3-cn-beijing.volces.com/games":                 {"games.tos-s3-cn-beijing.volces.com/", "cn-beijing"},
		"oss-cn-hangzhou.aliyuncs.com/games":                 {"games.oss-cn-hangzhou.aliyuncs.com/", "us-east-1"},
		"cos.ap-guangzhou.myqcloud.com/games-125?style=path": {"cos.ap-guangzhou.myqcloud.com/games-125/", "ap-guangzhou"},
		"s3.example.com/games":                               {"s3.example.com/games/", "us-east-1"},
		"s3.example.com/games?style=host&region=here":        {"games.s3.example.com/", "here"},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		requests := make(chan *http.Request, 1)
		// Nothing is dialled: the request goes down a pipe.
		store, err := open("s3+http://key:secret@"+address, func(context.Context, string, string) (net.Conn, error) {
			client, server := net.Pipe()
			go func() {
				defer server.Close()
				defer cancel()
				if request, err := http.ReadRequest(bufio.NewReader(server)); err == nil {
					requests <- request
				}
			}()
			return client, nil
		})
		testenv.Must(t, err)
		_, _ = store.backend.list(ctx)
		cancel()
		got := <-requests
		if got.Host+got.URL.Path != want.url || !strings.Contains(got.Header.Get("Authorization"), "/"+want.region+"/s3/") {
			t.Errorf("%s: asked %s%s, signed as %s", address, got.Host, got.URL.Path, got.Header.Get("Authorization"))
		}
	}
	_, err := Open("s3://key:secret@games-125.cos.ap-guangzhou.myqcloud.com/packages")
	testenv.WantError(t, err, "s3://KEY:SECRET@cos.ap-guangzhou.myqcloud.com/games-125")
}
