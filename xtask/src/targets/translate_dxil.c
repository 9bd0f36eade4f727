/* Turns the DXIL on standard input into Vulkan SPIR-V on standard output, with dxil-spirv.
 * Register r of class c goes to binding 4 * r + c of set 0. */

#include <dxil_spirv_c.h>
#include <stdio.h>
#include <stdlib.h>

static dxil_spv_bool place(const dxil_spv_d3d_binding *from, unsigned class, dxil_spv_vulkan_binding *to) {
    *to = (dxil_spv_vulkan_binding){.binding = 4 * from->register_index + class};
    if (from->kind == DXIL_SPV_RESOURCE_KIND_RAW_BUFFER) to->descriptor_type = DXIL_SPV_VULKAN_DESCRIPTOR_TYPE_SSBO;
    return DXIL_SPV_TRUE;
}

static dxil_spv_bool srv(void *unused, const dxil_spv_d3d_binding *from, dxil_spv_srv_vulkan_binding *to) {
    return place(from, DXIL_SPV_RESOURCE_CLASS_SRV, &to->buffer_binding);
}

static dxil_spv_bool uav(void *unused, const dxil_spv_uav_d3d_binding *from, dxil_spv_uav_vulkan_binding *to) {
    return place(&from->d3d_binding, DXIL_SPV_RESOURCE_CLASS_UAV, &to->buffer_binding);
}

static dxil_spv_bool cbv(void *unused, const dxil_spv_d3d_binding *from, dxil_spv_cbv_vulkan_binding *to) {
    to->push_constant = DXIL_SPV_FALSE;
    return place(from, DXIL_SPV_RESOURCE_CLASS_CBV, &to->vulkan.uniform_binding);
}

static dxil_spv_bool sampler(void *unused, const dxil_spv_d3d_binding *from, dxil_spv_vulkan_binding *to) {
    return place(from, DXIL_SPV_RESOURCE_CLASS_SAMPLER, to);
}

int main(void) {
    const size_t most = 256 << 20;
    char *dxil = malloc(most);
    size_t size = fread(dxil, 1, most, stdin);
    dxil_spv_parsed_blob blob;
    dxil_spv_converter converter;
    dxil_spv_compiled_spirv spirv;
    dxil_spv_option_ssbo_alignment alignment = {{DXIL_SPV_OPTION_SSBO_ALIGNMENT}, 1};
    dxil_spv_option_typed_uav_read_without_format formats = {{DXIL_SPV_OPTION_TYPED_UAV_READ_WITHOUT_FORMAT}, 1};
    if (dxil_spv_parse_dxil_blob(dxil, size, &blob) || dxil_spv_create_converter(blob, &converter)) return 1;
    dxil_spv_converter_add_option(converter, &alignment.base);
    dxil_spv_converter_add_option(converter, &formats.base);
    dxil_spv_converter_set_srv_remapper(converter, srv, NULL);
    dxil_spv_converter_set_uav_remapper(converter, uav, NULL);
    dxil_spv_converter_set_cbv_remapper(converter, cbv, NULL);
    dxil_spv_converter_set_sampler_remapper(converter, sampler, NULL);
    if (dxil_spv_converter_run(converter) || dxil_spv_converter_get_compiled_spirv(converter, &spirv)) return 1;
    return fwrite(spirv.data, 1, spirv.size, stdout) != spirv.size;
}
