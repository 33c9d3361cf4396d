"""The ifma, avx2 and scalar backends: limb layouts, costs and C emission."""
