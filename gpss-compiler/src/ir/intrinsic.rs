//! The table of the calls that an operation list can make.
//!
//! The [`Intrinsic`] enum, the generated call and the interpreter's dispatch all come from it.

/// Passes the table of intrinsics to `$callback`. Each row has a name, what it calls, the types of
/// its operands, and the type of its result.
///
/// | Section | What is called |
/// |---|---|
/// | `fallible` | A method of `Simulation` that returns an `ExecResult` |
/// | `refusable` | The same, for a block that may refuse entry. An additional first operand restates the block that `BeginEntryAttempt` has set |
/// | `infallible` | A method of `Simulation` that returns its result directly |
/// | `functions` | A function that does not use the simulation |
/// | `constants` | Nothing: the path is the result |
/// | `interpreted` | A function that only the interpreter has |
///
/// These types describe operands other than values:
///
/// | Type | Operand |
/// |---|---|
/// | `Numbers` | A slice of at most `MAX_DIMENSIONS` numbers |
/// | `List<T>` | A slice of any length |
/// | `Deferred<T>`, `DeferredScan` | A closure |
/// | `Str`, `OptionalStr`, `Names`, `Sizes` | A constant `&str`, `Option<&str>`, `&[Name]` or `&[u32]` |
#[doc(hidden)]
#[macro_export]
macro_rules! with_intrinsics {
    ($callback:ident) => { $callback! {
        fallible {
            // Block entry and arrivals.
            EnterGenerate = enter_generate(Block) -> ();
            YieldToHigherPriority = yield_to_higher_priority(Block) -> ();
            CountStep = count_step() -> ();
            PrepareTimer = prepare_timer(Block, f64, Block) -> ();
            SetLimit = set_limit(Slot, f64) -> ();
            Generate = generate(Block, Option<Slot>, f64, f64) -> ();
            GenerateUnlessEnded = generate_unless_ended(Block, Option<Slot>, f64, f64) -> ();
            HoldArrival = hold_arrival(Block, f64) -> ();
            ScheduleHeldArrival = schedule_held_arrival(Block, Option<Slot>, f64) -> ();

            // Blocks.
            Terminate = terminate(f64) -> ();
            SetPriority = set_priority(f64) -> ();
            Buffer = buffer() -> ();
            Preempt = preempt(Slot, bool, Preemption) -> ();
            Release = release(Slot) -> ();
            MakeFacilityAvailable = make_facility_available(Slot) -> ();
            MakeFacilityUnavailable = make_facility_unavailable(Slot, Outage) -> ();
            LeaveStorage = leave_storage(Slot, f64) -> ();
            Queue = queue(Slot, f64) -> ();
            Depart = depart(Slot, f64) -> ();
            DepartPartially = depart_partially(Slot, f64) -> ();
            Tabulate = tabulate(Slot, f64, f64) -> ();
            Split = split(f64, Option<Slot>, Deferred<Block>) -> ();
            Adopt = adopt(f64) -> ();
            Assemble = assemble(Deferred<f64>) -> ();
            Gather = gather(Deferred<f64>) -> ();
            Match = execute_match(Block) -> ();
            Link = link(Slot, ChainEnd) -> ();
            LinkSorted = link_sorted(Slot, Option<Slot>) -> ();
            LinkBy = link_by(Slot, Deferred<f64>, bool) -> ();
            Unlink = unlink(Slot, ChainEnd, Option<f64>, Deferred<bool>, Deferred<Block>) -> bool;
            UnlinkByParameter = unlink_by_parameter(Slot, Option<f64>, Deferred<Slot>, Relation, Option<f64>, Deferred<Block>, bool) -> bool;
            Join = join(Slot) -> ();
            JoinNumber = join_number(Slot, f64) -> ();
            RemoveActive = remove_active_from_group(Slot) -> bool;
            RemoveNumber = remove_number(Slot, f64) -> bool;
            Remove = remove(Slot, Option<f64>, Deferred<Attribute>, Option<Search>) -> bool;
            AlterToNumber = alter(Slot, Option<f64>, Deferred<Attribute>, Option<Search>, Attribute, f64) -> bool;
            AlterToValue = alter(Slot, Option<f64>, Deferred<Attribute>, Option<Search>, Attribute, Value) -> bool;
            Scan = scan(Slot, Deferred<Attribute>, Option<Search>, Deferred<Attribute>, Slot) -> bool;
            TrackHostRead = track_host_read() -> ();
            AttemptBoth = attempt_both(Block, Block, Option<Block>) -> ();
            AttemptAll = attempt_all(Block, Block, f64, Option<Block>) -> ();
            DecrementLoopCounter = decrement_loop_counter(Slot) -> bool;
            Displace = displace(f64, Block, Option<Slot>) -> bool;
            Count = count(f64, f64, Search, DeferredScan) -> f64;
            Select = select(Slot, f64, f64, Search, bool, DeferredScan) -> bool;

            // Assignments.
            SetParameterToNumber = set_parameter(Slot, f64) -> ();
            SetParameterToValue = set_parameter(Slot, Value) -> ();
            UpdateParameter = update_parameter(Slot, Update, f64) -> ();
            SetSavevalueToNumber = set_savevalue(Slot, f64) -> ();
            SetSavevalueToValue = set_savevalue(Slot, Value) -> ();
            UpdateSavevalue = update_savevalue(Slot, Update, f64) -> ();
            SetElementToNumber = set_element(Slot, Numbers, f64) -> ();
            SetElementToValue = set_element(Slot, Numbers, Value) -> ();
            UpdateElement = update_element(Slot, Numbers, Update, f64) -> ();
            SetNameToNumber = set_name(Name, f64) -> ();
            SetNameToValue = set_name(Name, Value) -> ();
            FillMatrixWithNumber = fill_matrix(Slot, f64) -> ();
            FillMatrixWithValue = fill_matrix(Slot, Value) -> ();

            // Commands.
            DefineStorage = define_storage(Slot, f64) -> ();
            CreateMembers = create_members(Kind, u32, f64) -> ();
            DefineStorages = define_storages(u32, f64, f64) -> ();
            DefineTable = define_table(Slot, ObservationSource, f64, f64, f64) -> ();
            SetTableMode = set_table_mode(Slot, Option<f64>) -> ();
            DefineMatrix = define_matrix(Slot, Numbers) -> ();
            DefineFunction = define_function(Slot, Body, Region, FunctionKind, bool, List<f64>) -> ();
            Rmult = rmult(u32, f64) -> ();
            EmptyRmult = execute_empty_rmult(u32) -> ();
            CheckFutureTime = check_future_time(f64) -> f64;
            InjectTransaction = inject_transaction(Block, f64, List<Slot>, List<f64>) -> ();

            // References.
            ResolveEntity = resolve_entity(Kind, f64, Option<Name>) -> Slot;
            ResolveDefinedEntity = resolve_defined_entity(Kind, f64, Option<Name>) -> Slot;
            ResolveBlock = resolve_block(f64) -> Block;
            LocateMember = locate_member(Name, u32, f64) -> f64;
            GetTableArgument = get_table_argument(Slot) -> Body;
            GetVariableBody = get_variable_body(Slot, bool) -> Body;
            LocateTemporaryElement = locate_temporary_element(Sizes, Numbers) -> usize;

            // Numbers.
            ReadName = read_name(Name) -> f64;
            ReadUserVariable = read_user_variable(Name) -> f64;
            ReadParameter = read_parameter(Slot) -> f64;
            ReadSavevalue = read_savevalue(Slot) -> f64;
            ReadElement = read_element(Slot, Numbers) -> f64;
            ReadInputElement = read_input_element(usize, f64) -> f64;
            ReadSystemSna = read_system_sna(SystemSna) -> f64;
            ReadEntitySna = read_entity_sna(Sna, Slot) -> f64;
            ReadQuantile = read_quantile(Kind, Slot, f64) -> f64;
                ReadShareAtMost = read_share_at_most(Kind, Slot, f64) -> f64;
                FindArrivalByFunction = find_arrival_by_function(Region, FunctionKind, f64, f64, Option<f64>) -> f64;
                FindArrivalByArray = find_arrival_by_array(usize, f64, f64, Option<f64>) -> f64;
                ReadBlockSna = read_block_sna(BlockSna, Block) -> f64;
            QueryTransaction = query_transaction(Query, f64) -> f64;
            CheckQuantity = check_quantity(f64, Names) -> f64;
            CheckTemporary = check_temporary(f64) -> f64;
            ToNumber = to_number(Value) -> f64;
            ApplyUnary = apply_unary(Unary, f64) -> f64;
            ApplyBinary = apply_binary(Binary, f64, f64) -> f64;
            ApplyTrackedUnary = apply_tracked_unary(Unary, f64) -> f64;
            ApplyTrackedBinary = apply_tracked_binary(Binary, f64, f64) -> f64;
            SampleDistribution = sample_distribution(Draw, Distribution, Numbers) -> f64;
            DrawTransfer = draw_transfer(Draw, f64, bool) -> bool;
            DrawContinuous = draw_continuous(Region, Draw) -> f64;
            Interpolate = interpolate(Region, f64) -> f64;
            FindListPoint = find_list_point(Region, f64) -> usize;

            // Values that may be strings.
            CreateText = create_text(Str) -> Value;
            ReadUserVariableValue = read_user_variable_value(Name) -> Value;
            ReadParameterValue = read_parameter_value(Slot) -> Value;
            ReadSavevalueValue = read_savevalue_value(Slot) -> Value;
            ReadElementValue = read_element_value(Slot, Numbers) -> Value;
            QueryParameter = query_parameter(f64, Slot) -> Value;
            CallStringProcedure = call_string_procedure(StringProcedure, List<Value>) -> Value;

            // Data streams.
            Open = open(f64, Value, bool) -> f64;
            ReadLine = read_line(f64) -> Value;
            ReadInto = read_into(f64, Slot, bool) -> bool;
            Write = write(f64, Value, bool, bool) -> f64;
            Seek = seek(f64, f64, bool) -> f64;
            Close = close(f64, bool) -> f64;
            CloseInto = close_into(f64, Option<Slot>, bool) -> bool;
            PutPicture = put_picture(OptionalStr, Str, List<Value>) -> f64;
        }
        refusable {
            Advance = advance(Option<Slot>, f64) -> ();
            Seize = seize(Slot) -> ();
            EnterStorage = enter_storage(Slot, f64) -> ();
            FinishCondition = finish_condition(bool) -> ();
        }
        infallible {
            // Block entry and arrivals.
            EnterBlock = enter_block(Block) -> ();
            BeginEntryAttempt = begin_entry_attempt(Block) -> ();
            EnterToWait = enter_to_wait(Block) -> ();
            ClearEntryCounted = clear_entry_counted() -> ();
            NeedsTimer = needs_timer() -> bool;
            StopTimer = stop_timer() -> ();
            BeginPriming = begin_priming(Block) -> ();
            TryConsumeLimit = try_consume_limit(Slot) -> bool;
            IsHeldArrival = is_held_arrival(Block) -> bool;

            // Blocks.
            Mark = mark() -> ();
            Logic = logic(Slot, Logic) -> ();
            SetIntegration = set_integration(Slot, bool) -> ();
            SetTrace = set_trace(bool) -> ();
            SetStorageAvailable = set_storage_available(Slot, bool) -> ();
            SetLinkIndicator = set_link_indicator(Slot) -> bool;
            BeginCondition = begin_condition(Option<Block>) -> ();

            // Commands.
            InitializeSwitch = initialize_switch(Slot, f64) -> ();
            DefineVariable = define_variable(Slot, Body, bool) -> ();
            DefineIntegral = define_integral(Slot, Name, Body, [Option<(Body, Block)>; 2]) -> ();
            Show = show(Value) -> ();
            Reset = reset() -> ();
            Clear = clear(bool) -> ();

            // Operands.
            ResolveStaticEntity = resolve_static_entity(u32, Slot) -> Slot;
            GetFunctionBody = get_function_body(Slot) -> Body;
            ReadInput = read_input(usize) -> f64;
            ReadNameValue = read_name_value(Name) -> Value;
            TakeDelayIndicator = take_delay_indicator() -> bool;
            IsMember = is_member(Slot) -> bool;
            HasNumber = has_number(Slot, f64) -> bool;
            DrawRandomNumber = draw_random_number(Draw) -> f64;
            DrawUniformInterval = draw_uniform_interval(Draw, f64, f64) -> f64;
            DrawPoint = draw_point(Region, Draw) -> usize;
            FindDiscretePoint = find_discrete_point(Region, f64) -> usize;
            GetPointValue = get_point_value(Region, usize) -> f64;
        }
        functions {
            IsSatisfied = Relation::is_satisfied(Relation, f64, f64) -> bool;
            BooleanToNumber = bool_to_f64(bool) -> f64;
            NumberToValue = Value::from(f64) -> Value;
            ToMemberNumber = to_member_number(u32, f64) -> f64;
            NewDraw = Draw::new(Slot, Option<Site>) -> Draw;
            NewPreemption = Preemption::new(ClaimDisposition, Option<Block>, Option<Slot>) -> Preemption;
            NewOutage = Outage::new(Preemption, Preemption, Preemption) -> Outage;
            SearchFirst = Search::First(Relation, f64) -> Search;
            ParameterAttribute = Attribute::Parameter(Slot) -> Attribute;
            ArgumentSource = ObservationSource::Argument(Body) -> ObservationSource;
            QueueSource = ObservationSource::Queue(Slot) -> ObservationSource;
            StartDirective = Directive::new_start(f64, bool) -> Directive;
            GotoDirective = Directive::Goto(usize) -> Directive;
        }
        constants {
            Unspecified = Value::Unspecified => Value;
            SearchMin = Search::Min => Search;
            SearchMax = Search::Max => Search;
            PriorityAttribute = Attribute::Priority => Attribute;
            ProcedureSource = ObservationSource::Procedure => ObservationSource;
            DoneDirective = Directive::Done => Directive;
            ReportDirective = Directive::Report => Directive;
            PrimeDirective = Directive::Prime => Directive;
        }
        interpreted {
            DoCommand = do_command(Value) -> f64;
            Anova = run_anova(Slot, f64, f64, Deferred<Option<Slot>>) -> f64;
        }
    } };
}

macro_rules! define_intrinsic {
    ($($section:ident {
        $($name:ident = $($path:ident)::+ $(($($operand:ty),*) -> $result:ty)? $(=> $constant:ty)?;)*
    })*) => {
        /// A call that an operation list can make.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($(#[doc = concat!("`", stringify!($($path)::+), "`.")] $name,)*)*
        }
    };
}

with_intrinsics!(define_intrinsic);
