function handle = scoped_handle()
  handle = @inner;
end

function inner()
end
