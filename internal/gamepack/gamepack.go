// Package gamepack is the deployment package: a game's main file, resources and parameters.
// It finds and reads them in folders, archives and uploads, and gives each the one form in which it is stored and sent.
package gamepack

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
)

// These bound a package's main file and resources together.
const (
	MaxBytes = 64 << 20
	MaxFiles = 4096
)

// Package is all that a node needs to run one version of a game.
type Package struct {
	Main []byte
	// Resources have relative names, in UTF-8 with forward slashes.
	Resources  map[string][]byte
	Parameters Parameters
}

// IsBare reports whether the package is its main file alone.
func (p Package) IsBare() bool {
	return len(p.Resources) == 0 && p.Parameters == Parameters{}
}

// Size is that of its files together.
func (p Package) Size() int {
	size := len(p.Main)
	for _, content := range p.Resources {
		size += len(content)
	}
	return size
}

// The stored form is the magic, a version byte, and then fields: the parameters in JSON, the main
// file, and each resource's name and content, by rising name. A field is a big-endian uint32 length
// and that many bytes. Nothing in it depends on a time, an archiver or a compressor.
const (
	magic         = "tilecast package"
	formatVersion = 1
	lengthBytes   = 4
)

// Encode returns the stored form, which is the same for equal packages.
func (p Package) Encode() []byte {
	// These types always marshal.
	parameters, _ := json.Marshal(p.Parameters)
	fields := [][]byte{parameters, p.Main}
	for _, name := range slices.Sorted(maps.Keys(p.Resources)) {
		fields = append(fields, []byte(name), p.Resources[name])
	}
	parts := [][]byte{append([]byte(magic), formatVersion)}
	for _, field := range fields {
		parts = append(parts, binary.BigEndian.AppendUint32(nil, uint32(len(field))), field)
	}
	return bytes.Join(parts, nil)
}

var errDamaged = errors.New("the deployment package is damaged")

// Decode reads the stored form. The package shares data's memory.
func Decode(data []byte) (Package, error) {
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(rest) == 0 {
		return Package{}, errors.New("not a deployment package")
	}
	if rest[0] != formatVersion {
		return Package{}, fmt.Errorf("the deployment package has format %d, which this tilecast cannot read; upgrade tilecast", rest[0])
	}
	fields, ok := splitFields(rest[1:])
	if !ok || len(fields) < 2 || len(fields)%2 != 0 {
		return Package{}, errDamaged
	}
	parameters, err := ParseParameters(fields[0])
	if err != nil {
		return Package{}, fmt.Errorf("the deployment package's parameters: %w", err)
	}
	p := Package{Parameters: parameters, Main: fields[1], Resources: map[string][]byte{}}
	previous := ""
	for resource := range slices.Chunk(fields[2:], 2) {
		name := string(resource[0])
		if name <= previous || !fs.ValidPath(name) {
			return Package{}, errDamaged
		}
		p.Resources[name], previous = resource[1], name
	}
	return p, nil
}

func splitFields(data []byte) (fields [][]byte, ok bool) {
	for len(data) >= lengthBytes && len(fields) < 2+2*MaxFiles {
		length, rest := binary.BigEndian.Uint32(data), data[lengthBytes:]
		if uint64(length) > uint64(len(rest)) {
			return nil, false
		}
		fields, data = append(fields, rest[:length:length]), rest[length:]
	}
	return fields, len(data) == 0
}
