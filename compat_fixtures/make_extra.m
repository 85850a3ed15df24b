% Writes extra.mat: answers from core Octave that the JSON files do not cover. Run it here.
save_header_format_string("# Created by Octave 10.3.0");

% Long streams, sampled: any slip in how the stream is read shifts all later numbers.
picks = 997:997:300000;
randn("state", 11); x = randn(1, 300000); normal = x(picks); normal_tails = x(abs(x) > 3.65); normal_next = randn();
rand("seed", 123.456); x = rand(1, 300000); old = x(picks); old_seed = rand("seed");
rand("state", 5); x = randperm(300000); order = x(picks); part = randperm(100000, 500); few = randperm(1e12, 5);
rand("state", 6); wide = randi([-2^40, 3 * 2^50], 1, 200); wide_next = rand();
rand("state", 7); rand(1, 5); state = rand("state"); after_state = rand(1, 3);
seeds = [2.5, 2.4, -3, NaN, Inf, 2^32 - 2, 2^32 + 5, 1e12];
for i = 1:numel(seeds), rand("state", seeds(i)); first(i) = rand(); end
rand("state", 1:700); long_key = rand();

% Ranges are stored as three numbers, and written out beside them.
rand("state", 1);
for i = 1:40
  step = randi(30) / 10 ^ randi(3) * (-1) ^ i; base = (randi(200) - 100) / 10;
  ranges{i} = base:step:round(1000 * (base + step * randi([2, 12]))) / 1000; written{i} = [ranges{i}];
end

shown = {[8.4882 6.5655], [91.8629 9.32495 6.56547], 91.8629, [1 2 30], [-1 2], [0.001 0.5], [12345.6 1], ...
  [-1.5 NaN Inf], [1 NaN], [0 0.5], 0.001234, 12345.678, [1000.5 1.5], [100.5 1.5], [145.18 0.25], 0.05, ...
  [0.05 0.02], [1234.5 2345.6], 1234.5, [99999 1], [123456 1], -0.5, [Inf 50], 1e6, [0.002 0.003], ...
  [150.5 0.05], [-12.5 3], logical([1 0; 0 1]), "text", zeros(0, 0)};
for i = 1:numel(shown), s = struct("Crit", shown(i)); printed{i} = evalc("s"); end

clear x i s step base picks
save("-binary", "-zip", "extra.mat");
