# Builds the committed packages. They come out the same, byte for byte, from any clang and lld 14.
CLANG ?= $(shell command -v clang-14 || echo clang)
LLD ?= $(shell command -v ld.lld-14 || echo ld.lld)
OUT ?= .
PLUGIN ?= ../netpay.mrp
BUILD ?= build

CFLAGS = --target=armv5te-none-eabi -mthumb -mfloat-abi=soft -Os -std=c17 -ffreestanding -fPIE \
	-ffunction-sections -fdata-sections -Wall -Wextra -Werror -Isrc/sdk -include hidden.h
LDFLAGS = -pie --no-dynamic-linker -z norelro --gc-sections --oformat binary -T src/sdk/ext.ld

.PHONY: all
.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:

all: $(OUT)/demo.mrp $(OUT)/flash.mrp $(OUT)/probe/probe.mrp $(OUT)/probe/cutscene.mrp $(OUT)/probe/corner.mrp $(OUT)/shop/shop.mrp $(PLUGIN)

objects = $(patsubst src/%.c,$(BUILD)/%.o,$(sort $(wildcard src/$(1)/*.c)))

$(OUT)/%.mrp: $(BUILD)/$$(*F).ext $$(wildcard src/$$(*F)/game.json src/$$(*F)/assets/* internal/pack/*.go)
	@mkdir -p $(@D)
	go run ./internal/pack src/$(*F) $< $@

$(PLUGIN): $(BUILD)/netpay.ext src/netpay/game.json $(wildcard internal/pack/*.go)
	go run ./internal/pack src/netpay $< $@

# The plugin has its own entry point, and needs nothing of the SDK.
$(BUILD)/netpay.ext: $(call objects,netpay) src/sdk/ext.ld
	$(LLD) $(LDFLAGS) -o $@ $(filter %.o,$^)

$(BUILD)/%.ext: $(call objects,sdk) $$(call objects,$$*) src/sdk/ext.ld
	$(LLD) $(LDFLAGS) -o $@ $(filter %.o,$^)

$(BUILD)/%.o: src/%.c $(wildcard src/*/*.h) Makefile
	@mkdir -p $(@D)
	$(CLANG) $(CFLAGS) -c -o $@ $<
