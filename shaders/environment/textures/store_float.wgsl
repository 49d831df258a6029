alias Faces = texture_storage_2d_array<rgba32float, write>;
