package emuagent

import (
	"slices"

	"github.com/tilecast/tilecast/emuagent/internal/stream"
	"github.com/tilecast/tilecast/proto/ctlpb"
	"github.com/tilecast/tilecast/proto/playpb"
)

// Who is in a session, and who holds which pad.

const (
	maxParticipants = 32
	maxPads         = 4
)

// participant is the host, or somebody who joined them.
type participant struct {
	// connection is nil for a host who is away.
	*connection
	number       uint32
	role         playpb.Role
	player, name string
	// joiner is nil for the host.
	joiner *ctlpb.Joiner
	// pad counts from 1. 0 is none.
	pad uint32
}

// party is a session's participants.
type party struct {
	host    *participant
	joiners []*participant
	// numbered is how many have taken part so far.
	numbered uint32
	// pads is how many the game has.
	pads uint32
	// fromHost and fromJoiners are apart, so that no crowd can hold up the host's keys.
	fromHost, fromJoiners chan incoming
}

func newParty(player string) party {
	return party{
		host: &participant{number: 1, role: playpb.Role_ROLE_HOST, player: player, pad: 1}, numbered: 1, pads: 1,
		fromHost: make(chan incoming, 16), fromJoiners: make(chan incoming, 64),
	}
}

// everybody lists the host first.
func (p *party) everybody() []*participant {
	return append([]*participant{p.host}, p.joiners...)
}

// find returns nil if nobody matches.
func (p *party) find(matches func(*participant) bool) *participant {
	if matches(p.host) {
		return p.host
	}
	if i := slices.IndexFunc(p.joiners, matches); i >= 0 {
		return p.joiners[i]
	}
	return nil
}

func (p *party) holder(pad uint32) *participant {
	return p.find(func(other *participant) bool { return other.pad == pad })
}

func (p *party) joinerOf(player string) *participant {
	return p.find(func(other *participant) bool { return other.joiner != nil && other.player == player })
}

func roleOf(joiner *ctlpb.Joiner) playpb.Role {
	if joiner.GetPlays() {
		return playpb.Role_ROLE_PLAYER
	}
	return playpb.Role_ROLE_VIEWER
}

// addJoiner takes the place, and the pad, of any older connection of the same player.
func (s *session) addJoiner(joiner *ctlpb.Joiner, c *connection) {
	p := s.joinerOf(joiner.GetPlayer())
	if p == nil {
		s.numbered++
		p = &participant{number: s.numbered, player: joiner.GetPlayer()}
		s.joiners = append(s.joiners, p)
	} else {
		s.hangUp(p, takenOver())
		s.releasePad(p.pad)
	}
	p.connection, p.role, p.name, p.joiner = c, roleOf(joiner), joiner.GetName(), joiner
	if p.role == playpb.Role_ROLE_VIEWER {
		p.pad = 0
	}
	s.dealPads()
}

// removeJoiner tells them why if end is set.
func (s *session) removeJoiner(p *participant, end *playpb.End) {
	s.hangUp(p, end)
	s.releasePad(p.pad)
	s.joiners = slices.DeleteFunc(s.joiners, func(other *participant) bool { return other == p })
	s.dealPads()
}

// hangUp closes a participant's connection, with a goodbye if end is set.
func (s *session) hangUp(p *participant, end *playpb.End) {
	if p.connection != nil {
		p.close(end)
		s.forget(p)
	}
}

// sendAway tells a participant to ask for their place again.
func (s *session) sendAway(p *participant) {
	if p.connection != nil {
		p.move()
		s.forget(p)
	}
}

func (s *session) forget(p *participant) {
	s.bytesSent += p.stream.TakeBytesSent()
	p.connection = nil
}

// takeBytesSent returns what has gone to all participants since the last call.
func (s *session) takeBytesSent() (bytes uint64) {
	bytes, s.bytesSent = s.bytesSent, 0
	for _, p := range s.everybody() {
		if p.connection != nil {
			bytes += p.stream.TakeBytesSent()
		}
	}
	return bytes
}

// setPads follows the game's word on how many it has.
func (s *session) setPads(pads uint32) {
	for ; s.pads < pads; s.pads++ {
		s.releaseEveryKey(s.pads + 1)
	}
	s.pads = pads
	s.dealPads()
}

// handOver gives the first pad to a participant who may play, in exchange for any that they hold.
func (s *session) handOver(number uint32) {
	to := s.find(func(p *participant) bool { return p.number == number && p.role != playpb.Role_ROLE_VIEWER })
	if to == nil || to.pad == 1 {
		return
	}
	s.releasePad(1)
	s.releasePad(to.pad)
	from := s.holder(1)
	from.pad, to.pad = to.pad, 1
	s.dealPads()
}

// dealPads returns a free first pad to the host, gives the others out in the order of arrival, and tells everybody.
func (s *session) dealPads() {
	if s.holder(1) == nil {
		s.releasePad(s.host.pad)
		s.host.pad = 1
	}
	everybody := s.everybody()
	for _, p := range everybody {
		if p.pad > s.pads {
			p.pad = 0
		}
		for pad := uint32(2); pad <= s.pads && p.pad == 0 && p.role != playpb.Role_ROLE_VIEWER; pad++ {
			if s.holder(pad) == nil {
				p.pad = pad
			}
		}
	}
	for _, p := range everybody {
		if p.connection != nil && s.numbered > 1 {
			p.stream.LetAnswer(p.pad == 1)
			p.stream.Tell(&playpb.Down{Kind: &playpb.Down_Party{Party: s.partyFor(p)}})
		}
	}
}

func (s *session) partyFor(reader *participant) *playpb.Party {
	message := &playpb.Party{You: reader.number, Pads: s.pads}
	for _, p := range s.everybody() {
		listed := &playpb.Participant{Number: p.number, Role: p.role, Name: p.name, Pad: p.pad}
		if reader == s.host {
			listed.Player = p.player
		}
		message.Participants = append(message.Participants, listed)
	}
	return message
}

// hostsWait is what the host is told of a game that stands still against their will.
func (s *session) hostsWait() playpb.WaitReason {
	switch {
	case s.blind == s.host && s.host.stream.SavesData():
		return playpb.WaitReason_WAIT_REASON_DATA_SAVER
	case s.blind != s.host && s.blind != nil:
		return playpb.WaitReason_WAIT_REASON_PLAYER_AWAY
	default:
		return playpb.WaitReason_WAIT_REASON_UNSPECIFIED
	}
}

// joinersWait is what joiners are told of a game that stands still.
func (s *session) joinersWait() playpb.WaitReason {
	switch {
	case s.phase == loading, s.phase == away, s.phase == running && s.blind == s.host:
		return playpb.WaitReason_WAIT_REASON_HOST_AWAY
	case s.phase == seeking, s.hostPaused, s.checkout != nil, stream.IsEntry(s.stage.Prompt()):
		return playpb.WaitReason_WAIT_REASON_HOST_BUSY
	case s.blind != nil:
		return playpb.WaitReason_WAIT_REASON_PLAYER_AWAY
	default:
		return playpb.WaitReason_WAIT_REASON_UNSPECIFIED
	}
}
