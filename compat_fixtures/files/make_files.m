% Writes the files in this folder. Run it here: octave-cli make_files.m
save_header_format_string("# Created by Octave 10.3.0");

number = 2.5; row = [1 2 3]; column = [1.5; -2; 1e-300]; matrix = [1 2 3; 4 5 pi];
cube = reshape(1:24, 2, 3, 4); nothing = []; no_rows = zeros(0, 3); special = [NaN NA Inf -Inf];
complex_number = 1 - 2i; complex_matrix = [1+2i, 3; complex(NaN, 1), -4i]; complex_cube = cube * 1i;
single_number = single(1.5); single_matrix = single([1 2; 3 0.1]); single_complex = single([1+2i 3]);
i8 = int8([-128 127]); u8 = uint8([1 2; 3 255]); i16 = int16(-5); u16 = uint16([65535; 1]);
i32 = int32(cube); u32 = uint32([4294967295 0]); i64 = [intmin("int64") intmax("int64")];
u64 = [intmax("uint64") 1];
truth = true; mask = [true false true]; masks = [true false; false true];
range = 1:5; steps = 0:0.1:0.3; down = 5:-2:0; no_range = 1:0;
diagonal = eye(2, 3) * 2; complex_diagonal = diag([1i 2]); single_diagonal = single(eye(2));
permutation = eye(3)(:, [2 3 1]); row_permutation = eye(3)([2 3 1], :);
thin = sparse([1 3 2], [1 1 4], [1.5 -2 3], 3, 4); complex_thin = thin * 1i; no_entries = sparse(2, 3);
text = "two words"; quoted = 'it''s'; lines = "one\n# name: two\n"; no_text = ""; accents = "café ñ";
names = ["setosa    "; "versicolor"]; labels = {"oak", "élm", ""};
mixed = {1, "a"; [1 2 3], {true}}; no_cells = {}; one_cell = {7}; cell_cube = num2cell(cube(:, 1:2, 1:2));
record.a = 1; record.inner.name = "x"; record.inner.values = [1 2; 3 4]; no_fields = struct();
records = struct("id", {1, 2, 3}, "name", {"a", "bb", "ccc"});
accented_names = char("é", "ab"); emoji = "a😀";
global everywhere; everywhere = [7 8];

variables = who();
save("-text", "all-text.mat", variables{:});
save("-binary", "all-binary.mat", variables{:});
save("-v6", "all-v6.mat", variables{:});
save("-v7", "all-v7.mat", variables{:});
save("-zip", "all-zip.mat", variables{:});
save("-binary", "-zip", "all-binary-zip.mat", variables{:});

thin_mask = thin > 0; found = find([0 1 1]); one_range = 3:3; letters = repmat("ab", [2 1 2]);
for format = {"text", "binary"}
  save(["-" format{1}], ["rare-" format{1} ".mat"], "thin_mask", "found", "one_range", "letters");
end
save("-v7", "rare-v7.mat", "thin_mask", "found", "one_range", "letters");
save("-v4", "some-v4.mat", "number", "matrix", "text", "complex_matrix", "thin");
save("-float-binary", "some-float-binary.mat", "number", "matrix");
save("-ascii", "-double", "matrix.txt", "matrix");
save("-hdf5", "some-hdf5.mat", "number");

labels = {"", "a", 'ab', "abc", "abcd", 'abcde', "café", "two\nlines", " ends ", "#", "abcdefgh", "z"};
between = {"a", "bb", 1, "c", {"d", 2}, "e", ["f"; "g"], "h"}; last = "after";
for format = {"text", "binary", "v6", "v7"}
  save(["-" format{1}], ["labels-" format{1} ".mat"], "labels", "between", "last");
end

warning("off", "all");
before = 1; after = [2 3]; offset = [5 6];
anonymous = @(x) x + offset; plain = @sin; bare = @(x) x; holder = {1, @cos, 3}; formula = inline("x + 1");
scoped = scoped_handle();
for format = {"text", "binary"}
  save(["-" format{1}], ["handles-" format{1} ".mat"], "before", "anonymous", "plain", "bare", "holder", "formula", "scoped", "after");
end

% Named handles record where Octave is installed; put a neutral path of the same length there.
for name = {"handles-text.mat", "handles-binary.mat"}
  bytes = fileread(name{1});
  for folder = {OCTAVE_HOME(), pwd()}
    bytes = strrep(bytes, folder{1}, ["/" repmat("x", 1, numel(folder{1}) - 1)]);
  end
  file = fopen(name{1}, "w"); fwrite(file, bytes); fclose(file);
end

rng(7);
X = randn(60, 8); X(:, 2) = X(:, 1) + 0.05 * X(:, 2); y = X(:, 1:3) * [1; 1; -0.5] + randn(60, 1);
save("../../docs/examples/spectra.mat", "X", "y");
