//! The interface of a Vulkan module, as NonSemantic.ClspvReflection describes it.
